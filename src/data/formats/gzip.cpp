#include "data/formats/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <cstring>

#include "core/model/error.hpp"
#include "core/os/files.hpp"

namespace warpwatch::formats {

GzipFile::GzipFile(const std::filesystem::path& path, const char* mode, std::string name)
    : file_(gzopen(path.c_str(), mode), gzclose), name_(std::move(name)) {
  if (!file_) throw Error("{}: {}", name_, std::strerror(errno));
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
  if (code == Z_ERRNO) throw Error("{}: {}", name_, std::strerror(errno));
  if (code != Z_OK) throw Error("{}: the gzip file is damaged or cut short", name_);
  return count;
}

std::string gzip(std::string_view bytes) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  constexpr int kQuickLevel = 4;
  z_stream stream{};
  deflateInit2(&stream, kQuickLevel, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw Error("cannot compress: {}", zError(status));
  packed.resize(stream.total_out);
  return packed;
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

}  // namespace warpwatch::formats
