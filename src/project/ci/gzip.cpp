#include "project/ci/gzip.hpp"

#include <zlib.h>

#include <cstring>

#include "core/model/error.hpp"
#include "core/os/files.hpp"

namespace warpwatch::ci {

GzipFile::GzipFile(const std::filesystem::path& path, const char* mode, std::string name)
    : file_(gzopen(path.c_str(), mode), gzclose), name_(std::move(name)) {
  if (!file_) throw Error("cannot open {}: {}", name_, std::strerror(errno));
  gzbuffer(file_.get(), 1 << 18);
}

void GzipFile::write(std::span<const std::byte> bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    throw Error("cannot write {}: {}", name_, std::strerror(errno));
  }
}

void GzipFile::close() {
  if (gzclose(file_.release()) != Z_OK) {
    throw Error("cannot write {}: {}", name_, std::strerror(errno));
  }
}

std::size_t GzipFile::read(std::span<std::byte> bytes) {
  const auto count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code != Z_OK) throw Error("{}: the gzip file is damaged or cut short", name_);
  return count;
}

std::string gzip(std::string_view text) {
  const os::TempDir scratch;
  const auto path = scratch.path() / "file";
  GzipFile file(path, "w4", path);
  file.write(std::as_bytes(std::span(text)));
  file.close();
  return os::read_text(path);
}

std::string gunzip(std::string_view bytes, const std::string& origin) {
  const os::TempDir scratch;
  os::write_file(scratch.path() / "file", bytes);
  GzipFile file(scratch.path() / "file", "r", origin);
  std::string text;
  std::string piece(1 << 20, '\0');
  while (const auto count = file.read(std::as_writable_bytes(std::span(piece)))) {
    if (text.append(piece, 0, count).size() > os::kMaxFileBytes) {
      throw Error("{}: larger than {} GiB", origin, os::kMaxFileBytes >> 30);
    }
  }
  return text;
}

}  // namespace warpwatch::ci
