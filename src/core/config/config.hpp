#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <warpwatch/enums.hpp>

#include "core/model/table_columns.hpp"

// warpwatch.toml, as described in docs/projects.md.
namespace warpwatch::config {

inline constexpr const char* kFileName = "warpwatch.toml";

/// One `[[suite]]`. Its paths start from the project's folder, where its commands also run.
struct Suite {
  std::string name;
  std::vector<std::string> watch;     ///< Git pathspecs; none means everything.
  std::string build;                  ///< A shell script; empty if there is nothing to build.
  std::vector<std::string> programs;  ///< Paths, globs of paths, or shell lines.
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  std::vector<std::string> intercept;  ///< Its scripts' timing functions, as MODULE:FUNCTION.
  bool trace = false;      ///< Its programs have no benchmarks, and their kernels are the cases.
  bool is_static = false;  ///< It is only built, for comparisons of machine code.
  bool whole_launches = false;  ///< Its two sides must not be alive at once.
  std::string unit;             ///< For result files that don't say it.
  std::optional<Better> better;
  std::vector<TableColumns> tables;  ///< The project's.
};

/// What suites are built for.
enum class Purpose { measuring, machine_code };

struct Threshold {
  std::string glob;
  double value = 0;  ///< A fraction.
};

struct Config {
  std::filesystem::path path;
  std::string branch;  ///< The one that changes are merged into; empty if git is to say.
  std::vector<std::string> record;  ///< The branches that `ci` records; none means that one.
  std::optional<double> threshold;
  std::vector<Threshold> thresholds;  ///< In the file's order. The last that matches wins.
  bool whole_launches = false;        ///< The suites' default, and for programs named by hand.
  std::vector<Suite> suites;
  std::vector<TableColumns> tables;  ///< Each `[[table]]`.

  /// The suites of these names, or all that serve the purpose if there are no names. A static suite
  /// is never measured, and if there is one, the machine code of the others is not compared.
  [[nodiscard]] std::vector<Suite> select(const std::vector<std::string>& names,
                                          Purpose purpose = Purpose::measuring) const;
};

/// Errors name `path` and the line.
Config parse(std::string_view text, const std::filesystem::path& path);
Config read(const std::filesystem::path& path);

/// The file in this folder or, inside a git repository, in the nearest one above it.
std::optional<std::filesystem::path> locate(const std::filesystem::path& folder = ".");
std::optional<Config> find(const std::filesystem::path& folder = ".");

}  // namespace warpwatch::config
