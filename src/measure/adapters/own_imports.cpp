#include "measure/adapters/own_imports.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <span>
#include <sstream>

#include "core/model/strings.hpp"
#include "core/os/variable.hpp"
#include "measure/adapters/command_suite.hpp"
#include "measure/adapters/suites.hpp"

namespace warpwatch::adapters {
namespace {

constexpr const char* kTrustVariable = "WARPWATCH_TRUST_IMPORTS";

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// Such as `.venv/bin/python3`, `pytest`, `bench.py` or `"$PYTHON"`.
bool is_python(const std::string& word) {
  const auto name = lowercase(word.substr(word.find_last_of('/') + 1));
  return !has(name, "=") && !has(name, "pythonpath") &&
         (has(name, "python") || has(name, "pytest") || name.ends_with(".py"));
}

/// The first of an interpreter's options that has -I or -E.
std::string isolating_option(std::span<const std::string> words) {
  for (std::size_t i = 0; i < words.size() && words[i].starts_with('-'); ++i) {
    const auto& word = words[i];
    if (word.starts_with("--")) continue;
    const auto found = word.find_first_of("IEcmWX");
    if (found == word.npos) continue;
    if (has("IE", word.substr(found, 1))) return word;
    if (has("cm", word.substr(found, 1))) break;
    i += found + 1 == word.size() ? 1 : 0;  // The option's value is the next word.
  }
  return "";
}

/// The lines of a shell script, or the first of a Python file. Other files have none.
std::vector<std::string> shell_lines(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string start(2, '\0');
  file.read(start.data(), 2);
  if (start != "#!" && path.extension() != ".sh") return {};
  if (start != "#!") file.seekg(0);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line);
    if (start == "#!" && has(lines.front(), "python")) break;
  }
  return lines;
}

}  // namespace

std::string words_dropping_python_path(std::string_view line) {
  std::istringstream text{std::string(line)};
  std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  words.erase(std::ranges::find_if(words, [](auto& w) { return w.starts_with('#'); }), words.end());
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    const auto rest = std::span(words).subspan(i + 1);
    if (word.starts_with("PYTHONPATH=")) {
      const auto value = word.substr(word.find('='));
      if (!has(value, "PYTHONPATH") && !has(value, "WARPWATCH_SITE")) return word;
    } else if (word == "unset" || word == "-u") {
      const auto is_it = [](const std::string& w) {
        return w == "PYTHONPATH" || w == "PYTHONPATH;";
      };
      if (std::ranges::any_of(rest, is_it)) return word + " PYTHONPATH";
    } else if (word == "sudo" || (word == "env" && !rest.empty() && rest[0] == "-i")) {
      const auto python = std::ranges::find_if(rest, is_python);
      const auto passes_it = [](const std::string& w) { return w.starts_with("PYTHONPATH="); };
      if (python != rest.end() && std::none_of(rest.begin(), python, passes_it)) {
        return word == "env" ? "env -i" : word;
      }
    } else if (is_python(word) && !word.ends_with(".py") && !has(word, "pytest")) {
      if (const auto option = isolating_option(rest); !option.empty())
        return fmt::format("{} {}", word, option);
    }
  }
  return "";
}

void require_own_imports(const conductor::Program& program) {
  const auto& command = program.command;
  const auto setting = [&](const char* name, const std::string& otherwise) {
    return command.environment.contains(name) ? command.environment.at(name) : otherwise;
  };
  if (setting("WARPWATCH_PACKAGES", "").empty()) return;
  if (setting(kTrustVariable, os::variable(kTrustVariable)) == "1") return;
  const auto check = [&](const std::string& place, const std::string& line) {
    const auto words = words_dropping_python_path(line);
    if (words.empty()) return;
    throw Error(
        "{}: with `{}`, both sides may import the same installed copy of the project. Let Python "
        "see PYTHONPATH, and only add to it. If each side does import its own code, set {}=1",
        place, words, kTrustVariable);
  };
  if (is_shell_line(command)) check(program.label, command.argv[2]);
  for (const auto& file : named_files(command)) {
    const auto lines = shell_lines(file);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      check(fmt::format("{}:{}", file.filename().string(), i + 1), lines[i]);
    }
  }
}

}  // namespace warpwatch::adapters
