#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "data/formats/gzip.hpp"

namespace warpwatch::formats {

/// A file or pipe, compressed by gzip or not, without its byte order mark. It is read only as far
/// as it is asked for, so that an importer can look at its start and then take it whole or in
/// parts.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  /// At least the first `size` bytes, or all if there are fewer.
  std::string_view start(std::size_t size);
  /// Refuses more than os::kMaxFileBytes.
  std::string_view whole();
  /// The next part, which replaces the last one in memory. It is empty at the end.
  std::string_view next_part();

 private:
  bool read_more();

  std::filesystem::path path_;
  GzipFile file_;
  std::string text_;
  bool handed_out_ = false;
  bool ended_ = false;
};

}  // namespace warpwatch::formats
