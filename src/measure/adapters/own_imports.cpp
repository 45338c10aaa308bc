#include "measure/adapters/own_imports.hpp"

#include <algorithm>

#include "core/model/strings.hpp"
#include "core/os/variable.hpp"

namespace warpwatch::adapters {
namespace {

constexpr const char* kTrustVariable = "WARPWATCH_TRUST_IMPORTS";
/// What the `sitecustomize` reads.
constexpr std::array kSiteVariables{"WARPWATCH_CHECKOUT", "WARPWATCH_WORKSHOP", "WARPWATCH_TREE",
                                    "WARPWATCH_PROJECT", "WARPWATCH_PACKAGES"};

struct Invocation {
  std::string isolating_option;  ///< One that has -I, -E or -S.
  std::string program;           ///< A script or "-m MODULE"; empty for `-c` and standard input.
};

Invocation read_invocation(const std::vector<std::string>& argv) {
  Invocation found;
  for (std::size_t i = 1; i < argv.size() && argv[i] != "-"; ++i) {
    const auto& word = argv[i];
    if (!word.starts_with('-')) return {found.isolating_option, word};
    if (word.starts_with("--")) continue;
    const auto valued = word.find_first_of("cmWX");
    if (word.find_first_of("IES") < valued) found.isolating_option = word;
    if (valued == word.npos) continue;
    const bool apart = valued + 1 == word.size() && i + 1 < argv.size();
    const auto value = apart ? argv[++i] : word.substr(valued + 1);
    if (word[valued] == 'm') found.program = "-m " + value;
    if (word[valued] == 'm' || word[valued] == 'c') break;
  }
  return found;
}

/// uv and poetry put questions to an isolated interpreter, and lsb_release runs in one. `poetry
/// run` becomes the user's command, so none of its children is that.
bool is_errand(const os::Descendant& process, const std::string& program) {
  const auto& parent = process.parent_argv;
  return program == "/usr/bin/lsb_release" ||
         process.argv.back().find("from python.get_interpreter_info import") != std::string::npos ||
         (parent.size() > 1 && std::filesystem::path(parent[1]).filename() == "poetry");
}

}  // namespace

std::string how_shut_out(const os::Descendant& process, const std::string& site) {
  if (!std::filesystem::path(process.argv[0]).filename().native().starts_with("python")) return "";
  const auto sets = [&](const std::string& name, const std::string& part) {
    return std::ranges::any_of(process.environment, [&](const std::string& entry) {
      return entry.starts_with(name + "=") && entry.find(part) != entry.npos;
    });
  };
  if (!sets("PYTHONPATH", site)) return "without the PYTHONPATH that warpwatch set";
  for (const char* name : kSiteVariables) {
    if (!sets(name, "")) return fmt::format("without the {} that warpwatch set", name);
  }
  const auto [option, program] = read_invocation(process.argv);
  return option.empty() || is_errand(process, program) ? "" : "with " + option;
}

void require_own_imports(conductor::Program& program) {
  auto& command = program.command;
  const auto setting = [&](const char* name, const std::string& otherwise) {
    return command.environment.contains(name) ? command.environment.at(name) : otherwise;
  };
  if (setting("WARPWATCH_PACKAGES", "").empty()) return;
  if (setting(kTrustVariable, os::variable(kTrustVariable)) == "1") return;
  command.watch = [label = program.label,
                   site = setting("WARPWATCH_SITE", "")](const os::Descendant& process) {
    const auto how = how_shut_out(process, site);
    if (how.empty()) return;
    // Its other arguments may hold secrets.
    throw Error(
        "{}: it runs `{}` {}, so both sides may import the same installed copy of the project. Let "
        "Python see WARPWATCH_* and PYTHONPATH, and only add to that. If each side does import its "
        "own code, as where tox installs it, set {}=1",
        label, trimmed(process.argv[0] + " " + read_invocation(process.argv).program), how,
        kTrustVariable);
  };
}

}  // namespace warpwatch::adapters
