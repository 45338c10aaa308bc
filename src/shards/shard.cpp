#include "shards/shard.hpp"

#include <charconv>

namespace warpwatch::shards {
namespace {

constexpr int kMostShards = 1000;

}  // namespace

std::optional<Shard> Shard::parse(std::string_view text, std::string_view separator) {
  const auto at = text.find(separator);
  if (at == text.npos) return std::nullopt;
  const auto number = [](std::string_view digits) {
    int value = 0;
    return std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end() ? value : 0;
  };
  const Shard shard{number(text.substr(0, at)), number(text.substr(at + separator.size()))};
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMostShards) return {};
  return shard;
}

std::optional<Shard> Shard::of(const Run& run) {
  const auto tag = run.tags.find(kTag);
  return tag == run.tags.end() ? std::nullopt : parse(tag->second);
}

void Shard::add_to(CommandLine& command) {
  const auto set = [this](const std::string& text) {
    const auto shard = parse(text);
    if (!shard) throw Error("expected I/N, with I from 1 to N and N up to {}", kMostShards);
    *this = *shard;
  };
  command.option("--shard", "I/N", set, "Measure only this part of the cases");
}

void Shard::label(Run& run) const {
  if (!is_whole()) run.tags[kTag] = fmt::format("{}/{}", index, count);
}

}  // namespace warpwatch::shards
