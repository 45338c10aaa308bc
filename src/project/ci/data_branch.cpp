#include "project/ci/data_branch.hpp"

#include "core/model/error.hpp"
#include "core/model/run_json.hpp"
#include "core/model/strings.hpp"
#include "core/text/log.hpp"
#include "data/formats/gzip.hpp"

namespace warpwatch::ci {
namespace {

/// GitHub warns of a larger file, and refuses one of twice this size. Smaller ones stay as text,
/// which people can read and git compresses as well.
constexpr std::size_t kMostPlainBytes = 50'000'000;
constexpr const char* kGzipExtension = ".gz";

/// Hands over each file's text, and goes on after one that is damaged.
void read_each(const RemoteRef& ref, const RemoteRef::Files& files,
               const std::function<void(const std::string&, std::string_view)>& take) {
  ref.read(files, [&](const std::string& path, std::string_view bytes) {
    try {
      bytes = without_byte_order_mark(bytes);
      path.ends_with(kGzipExtension) ? take(path, formats::gunzip(bytes, path)) : take(path, bytes);
    } catch (const Error& error) {
      log::say(fmt::format("left out {}:{}", kDataBranch, error.what()));
    }
  });
}

}  // namespace

std::string time_stamp(Date date) {
  auto text = to_string(date);
  text.erase(text.find('+'));
  if (text.find('.') == text.npos) text += ".000000";
  std::erase_if(text, [](char c) { return c == '-' || c == ':'; });
  return text;
}

DataBranch::DataBranch(const Clone& clone)
    : ref_(clone, fmt::format("refs/heads/{}", kDataBranch)) {}

DataBranch::Files DataBranch::run_files(const std::string& folder) const {
  auto files = ref_.list(folder);
  std::erase_if(files, [](const auto& file) {
    return !file.first.ends_with(".json") && !file.first.ends_with(".json.gz");
  });
  return files;
}

void DataBranch::read(const Files& files,
                      const std::function<void(const std::string&, std::vector<Run>)>& take) const {
  read_each(ref_, files, [&](const std::string& path, std::string_view text) {
    std::vector<Run> runs;
    for_each_json(text, path, [&](const Json& json) { runs.push_back(read_run(json)); });
    take(path, std::move(runs));
  });
}

void DataBranch::read(const std::string& folder,
                      const std::function<void(const std::string&, Run)>& take) const {
  read(run_files(folder), [&](const std::string& path, std::vector<Run> runs) {
    for (auto& run : runs) take(path, std::move(run));
  });
}

void DataBranch::read_texts(
    const std::string& folder, std::string_view extension,
    const std::function<void(const std::string&, std::string)>& take) const {
  auto files = ref_.list(folder);
  std::erase_if(files, [&](const auto& file) { return !file.first.ends_with(extension); });
  read_each(ref_, files,
            [&](const std::string& path, std::string_view text) { take(path, std::string(text)); });
}

void DataBranch::push(const Changes& changes, const std::string& message) {
  Texts texts;
  for (const auto& [path, run] : changes) {
    auto& text = texts[path];
    if (run) text = to_json_line(*run) + '\n';
    if (text && text->size() > kMostPlainBytes) {
      texts[path + kGzipExtension] = formats::gzip(*std::exchange(text, std::nullopt));
    }
  }
  push_texts(texts, message);
}

}  // namespace warpwatch::ci
