#include "core/os/files.hpp"

#include <fcntl.h>

#include <array>
#include <cstdio>

#include "core/model/run.hpp"
#include "core/model/strings.hpp"
#include "core/os/descriptor.hpp"

namespace warpwatch::os {

void write_all(int fd, std::string_view content, std::string_view what) {
  while (!content.empty()) {
    content.remove_prefix(checked(write(fd, content.data(), content.size()), what));
  }
}

std::string read_text(const std::filesystem::path& path) {
  const Descriptor file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), path.string()));
  const auto refuse_beyond_limit = [&](std::size_t size) {
    if (size > kMaxFileBytes) throw Error("{}: larger than 4 GiB; split it", path.string());
    return size;
  };
  std::string text;
  if (is_regular_file(path)) text.reserve(refuse_beyond_limit(file_size(path)));
  std::array<char, 1 << 16> chunk;
  while (const auto got = checked(read(file.get(), chunk.data(), chunk.size()), path.string())) {
    refuse_beyond_limit(text.size() + got);
    text.append(chunk.data(), got);
  }
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  return text;
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  const auto what = "cannot write " + path.string();
  if (is_other(path)) {  // A device or a pipe must not be replaced.
    const Descriptor file(checked(open(path.c_str(), O_WRONLY | O_CLOEXEC), what));
    return write_all(file.get(), content, what);
  }
  const auto target = weakly_canonical(path);
  const auto draft = fmt::format("{}.{}.tmp", target.string(), random_id());
  const Descriptor file(
      checked(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), what));
  try {
    write_all(file.get(), content, what);
    checked(fsync(file.get()), what);
    checked(std::rename(draft.c_str(), target.c_str()), what);
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
}

void require_writable(const std::filesystem::path& path) {
  if (is_directory(path)) throw Error("cannot write {}: it is a folder", path.string());
  const auto needed = is_other(path) ? path : absolute(path).parent_path();
  checked(access(needed.c_str(), W_OK), "cannot write " + path.string());
}

TempDir::TempDir() {
  auto name = (std::filesystem::temp_directory_path() / "warpwatch-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) checked(-1, "cannot make " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace warpwatch::os
