#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

struct gzFile_s;

namespace warpwatch::formats {

/// A file in gzip's format, which is written or read a piece at a time. Any other file is
/// read as it is.
class GzipFile {
 public:
  /// `mode` is zlib's: "r", or "w" and a level of compression. `name` stands for it in errors.
  GzipFile(const std::filesystem::path& path, const char* mode, std::string name);

  void write(std::span<const std::byte> bytes);
  /// Writes what is left. Without this, a failure to do so is not seen.
  void close();
  /// Gives how many bytes it has read, which is fewer only at the end.
  std::size_t read(std::span<std::byte> bytes);

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string name_;
};

std::string gzip(std::string_view bytes);
/// `origin` names the bytes in errors.
std::string gunzip(std::string_view bytes, const std::string& origin);

}  // namespace warpwatch::formats
