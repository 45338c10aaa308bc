#include "data/formats/input_file.hpp"

#include <array>
#include <utility>

#include "core/model/error.hpp"
#include "core/model/strings.hpp"
#include "core/os/files.hpp"

namespace warpwatch::formats {

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(path_, "rbe", path_) {
  read_more();
  text_ = std::string(without_byte_order_mark(text_));
}

bool InputFile::read_more() {
  if (ended_) return false;
  std::array<char, 1 << 16> chunk;
  const auto got = file_.read(std::as_writable_bytes(std::span(chunk)));
  text_.append(chunk.data(), got);
  ended_ = got == 0;
  return !ended_;
}

std::string_view InputFile::start(std::size_t size) {
  while (text_.size() < size && read_more()) continue;
  return text_;
}

std::string_view InputFile::whole() {
  const auto within_limit = [&](std::size_t size) {
    if (size > os::kMaxFileBytes) throw Error("{}: larger than 4 GiB; split it", path_.string());
    return size;
  };
  if (!ended_ && is_regular_file(path_)) text_.reserve(within_limit(file_size(path_)));
  while (read_more()) within_limit(text_.size());
  return text_;
}

std::string_view InputFile::next_part() {
  if (std::exchange(handed_out_, true)) text_.clear();
  return start(1);
}

}  // namespace warpwatch::formats
