#include "core/config/config.hpp"

#include <toml++/toml.h>
#include <algorithm>
#include <functional>

#include "core/model/error.hpp"
#include "core/model/names.hpp"
#include "core/model/units.hpp"
#include "core/os/files.hpp"

namespace warpwatch::config {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxBytes = 1 << 20;

[[noreturn]] void fail_at(const toml::source_region& place, std::string_view problem) {
  throw Error("{}:{}: {}", *place.path, place.begin.line, problem);
}

/// A value and its key. Asking it for the wrong type throws.
struct Entry {
  std::string key;
  const toml::node* value;

  [[noreturn]] void expected(std::string_view what) const {
    fail_at(value->source(), fmt::format("{}: expected {}", key, what));
  }

  [[nodiscard]] std::string string() const {
    if (!value->is_string()) expected("a string in quotes");
    return value->as_string()->get();
  }

  [[nodiscard]] bool boolean() const {
    if (!value->is_boolean()) expected("true or false");
    return value->as_boolean()->get();
  }

  [[nodiscard]] double percent() const {
    const auto fraction = parse_percent(value->value_or(std::string_view()));
    if (!fraction) expected(R"(a percentage in quotes, such as "2%")");
    return *fraction;
  }

  [[nodiscard]] Better better() const {
    const auto direction = from_name<Better>(string());
    if (!direction) expected(all_names<Better>());
    return *direction;
  }

  [[nodiscard]] std::vector<Entry> items(std::string_view what) const {
    if (!value->is_array()) expected(what);
    std::vector<Entry> all;
    for (const auto& item : *value->as_array()) all.push_back({key, &item});
    return all;
  }

  [[nodiscard]] std::vector<std::string> strings() const {
    std::vector<std::string> all;
    for (const auto& item : items(R"(a list of strings, such as ["a", "b"])")) {
      all.push_back(item.string());
    }
    return all;
  }

  /// In the file's order.
  [[nodiscard]] std::vector<Entry> members() const {
    if (!value->is_table()) expected("a table");
    std::vector<Entry> all;
    for (const auto& [name, member] : *value->as_table()) {
      all.push_back({std::string(name.str()), &member});
    }
    std::ranges::sort(all, [](const Entry& a, const Entry& b) {
      return a.value->source().begin < b.value->source().begin;
    });
    return all;
  }

  using Readers = std::map<std::string_view, std::function<void(const Entry&)>>;
  /// Hands each member to the reader of its key.
  void read(const Readers& readers) const {
    for (const auto& member : members()) {
      if (!readers.contains(member.key)) {
        std::vector<std::string_view> known;
        for (const auto& reader : readers) known.push_back(reader.first);
        fail_at(member.value->source(), fmt::format(R"(unknown key "{}"; {} takes {})", member.key,
                                                    key, fmt::join(known, ", ")));
      }
      readers.at(member.key)(member);
    }
  }
};

Suite read_suite(const Entry& table, const Config& config) {
  Suite suite{.whole_launches = config.whole_launches, .tables = config.tables};
  const auto read_environment = [&](const Entry& variables) {
    for (const auto& variable : variables.members()) {
      suite.environment[variable.key] = variable.string();
    }
  };
  Entry{"[[suite]]", table.value}.read({
      {"name", [&](const Entry& entry) { suite.name = entry.string(); }},
      {"watch", [&](const Entry& entry) { suite.watch = entry.strings(); }},
      {"build", [&](const Entry& entry) { suite.build = entry.string(); }},
      {"programs", [&](const Entry& entry) { suite.programs = entry.strings(); }},
      {"arguments", [&](const Entry& entry) { suite.arguments = entry.strings(); }},
      {"environment", read_environment},
      {"intercept", [&](const Entry& entry) { suite.intercept = entry.strings(); }},
      {"trace", [&](const Entry& entry) { suite.trace = entry.boolean(); }},
      {"static", [&](const Entry& entry) { suite.is_static = entry.boolean(); }},
      {"whole_launches", [&](const Entry& entry) { suite.whole_launches = entry.boolean(); }},
      {"unit", [&](const Entry& entry) { suite.unit = entry.string(); }},
      {"better", [&](const Entry& entry) { suite.better = entry.better(); }},
  });
  const auto& place = table.value->source();
  if (suite.name.empty()) fail_at(place, "this suite has no name");
  if (suite.programs.empty()) fail_at(place, "this suite has no programs");
  if (suite.trace && !suite.intercept.empty()) {
    fail_at(place, "a suite takes `trace` or `intercept`, not both");
  }
  if (std::ranges::count(config.suites, suite.name, &Suite::name) > 0) {
    fail_at(place, fmt::format(R"(a second suite named "{}")", suite.name));
  }
  return suite;
}

TableColumns read_table(const Entry& table) {
  TableColumns columns;
  Entry{"[[table]]", table.value}.read({
      {"values", [&](const Entry& entry) { columns.values = entry.strings(); }},
      {"name", [&](const Entry& entry) { columns.name = entry.string(); }},
      {"params", [&](const Entry& entry) { columns.params = entry.strings(); }},
      {"unit", [&](const Entry& entry) { columns.unit = entry.string(); }},
      {"better", [&](const Entry& entry) { columns.better = entry.better(); }},
  });
  if (columns.values.empty()) fail_at(table.value->source(), "this table has no values");
  return columns;
}

toml::table parse_toml(std::string_view text, const fs::path& path) {
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    fail_at(error.source(), error.description());
  }
}

}  // namespace

std::vector<Suite> Config::select(const std::vector<std::string>& names, Purpose purpose) const {
  const bool want_static =
      purpose == Purpose::machine_code && std::ranges::any_of(suites, &Suite::is_static);
  auto chosen = suites;
  std::erase_if(chosen, [&](const Suite& suite) {
    if (names.empty()) return suite.is_static != want_static;
    return std::ranges::count(names, suite.name) == 0 || (suite.is_static && !want_static);
  });
  return chosen;
}

Config parse(std::string_view text, const fs::path& path) {
  if (text.size() > kMaxBytes) throw Error("{}: larger than 1 MiB", path.string());
  const auto root = parse_toml(text, path);
  Config config{path};
  std::vector<Entry> suites;
  const auto read_thresholds = [&](const Entry& table) {
    for (const auto& entry : table.members()) {
      config.thresholds.push_back({entry.key, entry.percent()});
    }
  };
  const auto read_tables = [&](const Entry& list) {
    for (const auto& table : list.items("[[table]], in two brackets")) {
      config.tables.push_back(read_table(table));
    }
  };
  Entry{"the top of the file", &root}.read({
      {"branch", [&](const Entry& entry) { config.branch = entry.string(); }},
      {"record", [&](const Entry& entry) { config.record = entry.strings(); }},
      {"threshold", [&](const Entry& entry) { config.threshold = entry.percent(); }},
      {"thresholds", read_thresholds},
      {"whole_launches", [&](const Entry& entry) { config.whole_launches = entry.boolean(); }},
      {"table", read_tables},
      {"suite", [&](const Entry& entry) { suites = entry.items("[[suite]], in two brackets"); }},
  });
  for (const auto& table : suites) config.suites.push_back(read_suite(table, config));
  return config;
}

Config read(const fs::path& path) { return parse(os::read_text(path), absolute(path)); }

std::optional<fs::path> locate(const fs::path& folder) {
  // Outside a repository, a folder above (such as /tmp) may hold a stranger's build commands.
  std::error_code unreadable;
  const auto start = canonical(folder);
  auto top = start;
  while (top.has_relative_path() && !exists(top / ".git", unreadable)) top = top.parent_path();
  if (!exists(top / ".git", unreadable)) top = start;
  for (auto at = start;; at = at.parent_path()) {
    if (exists(at / kFileName)) return at / kFileName;
    if (at == top) return std::nullopt;
  }
}

std::optional<Config> find(const fs::path& folder) {
  const auto path = locate(folder);
  return path ? std::optional(read(*path)) : std::nullopt;
}

}  // namespace warpwatch::config
