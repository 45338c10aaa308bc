#include "measure/adapters/suites.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <sstream>

#include "core/model/setup.hpp"
#include "core/os/variable.hpp"
#include "measure/adapters/command_suite.hpp"
#include "measure/adapters/own_imports.hpp"
#include "measure/adapters/python.hpp"
#include "measure/adapters/script_suite.hpp"
#include "measure/conductor/worker_suite.hpp"
#include "measure/protocol/messages.hpp"

namespace warpwatch::adapters {
namespace {

namespace fs = std::filesystem;

/// The words that start a program, without its separate arguments.
std::vector<std::string> starting_words(const os::Command& command) {
  if (!is_shell_line(command)) return {command.argv.front()};
  std::istringstream line(command.argv[2]);
  return {std::istream_iterator<std::string>(line), {}};
}

bool holds_any(const fs::path& path, std::initializer_list<std::string_view> markers) {
  const os::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto size = file_size(path);
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) return false;
  const bool binary = std::string_view(static_cast<char*>(bytes), size).starts_with("\177ELF");
  const bool holds = binary && std::ranges::any_of(markers, [&](std::string_view marker) {
                       return memmem(bytes, size, marker.data(), marker.size()) != nullptr;
                     });
  munmap(bytes, size);
  return holds;
}

/// A program that has a tool's library linked in holds its options. One that loads it holds the
/// names of the functions that it calls, stripped or not.
std::unique_ptr<Tool> recognise(const os::Command& command) {
  for (const auto& file : named_files(command)) {
    if (holds_any(file, {protocol::kSocketVariable})) return nullptr;
    if (kind_of(file) == PythonKind::nvbench) return nvbench();
    if (holds_any(file, {"_ZN7nvbench17benchmark_manager", "--lock-gpu-clocks"})) return nvbench();
    if (holds_any(file, {"_ZN9benchmark8internal25RegisterBenchmarkInternal",
                         "_ZN9benchmark22RunSpecifiedBenchmarks", "benchmark_list_tests"})) {
      return google_benchmark();
    }
  }
  return nullptr;
}

}  // namespace

std::vector<fs::path> named_files(const os::Command& command) {
  std::vector<fs::path> files;
  std::error_code unusable;
  if (const fs::path name = command.argv.front(); !name.has_parent_path()) {
    std::istringstream folders(os::variable("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (is_regular_file(folder / name, unusable)) return {folder / name};
    }
  }
  for (const auto& word : starting_words(command)) {
    const auto path = command.directory / word;
    if (is_regular_file(path, unusable)) files.push_back(path);
  }
  return files;
}

bool holds_gpu_code(const fs::path& file) { return holds_any(file, {".nv_fatbin"}); }

std::string program_name(const conductor::Program& program) {
  const auto is_script = [](const fs::path& file) {
    return file.extension() == ".py" || file.extension() == ".sh";
  };
  const fs::path first = program.command.argv.front();
  if (std::error_code unusable; first.has_parent_path() && is_directory(first, unusable)) {
    return weakly_canonical(first).filename();
  }
  if (is_python_suite(first)) return first.stem();
  const auto files = named_files(program.command);
  // It may come after a wrapper or an interpreter, and before a file of data.
  const auto own = std::ranges::find_if(files, [&](const fs::path& file) {
    return is_script(file) ||
           (access(file.c_str(), X_OK) == 0 && file.parent_path() != "/usr/bin" &&
            !file.filename().string().starts_with("python"));
  });
  const auto file = own != files.end() ? *own : fs::path(starting_words(program.command).front());
  return is_script(file) ? file.stem() : file.filename();
}

void record_command(Run& run, const std::string& text) {
  if (std::error_code unusable; text.find(' ') == text.npos || fs::exists(text, unusable)) return;
  std::vector<std::string> words;
  for (const auto& word : split(text, ' ')) {
    if (!word.empty()) words.push_back(word.substr(word.find_last_of('/') + 1));
  }
  record_arguments(run, program_name(conductor::program_from(text, {})), words);
}

std::unique_ptr<conductor::Suite> open_suite(conductor::Session& session,
                                             const conductor::Program& program,
                                             const formats::ImportDefaults& import_defaults) {
  const fs::path first = program.command.argv.front();
  const auto intercepts = intercepts_of(program, session.settings);
  if (is_warpwatch_suite(first, intercepts)) return open_python(session, program);
  const bool has_template = std::ranges::any_of(program.command.argv, [](const std::string& word) {
    return word.find(kOut) != std::string::npos;
  });
  if (auto scripts = has_template ? nullptr : open_scripts(session, program)) return scripts;
  if (std::error_code unusable; is_directory(first, unusable)) {
    throw Error("{}: a folder with no Python benchmarks; name the programs in it", program.label);
  }
  auto named = program;
  require_own_imports(named);
  auto tool = has_template ? std::make_unique<Tool>() : recognise(program.command);
  if (!tool) return std::make_unique<conductor::WorkerSuite>(session, named);
  if (named.suite.empty()) named.suite = program_name(program);
  give_interpreter(named.command);
  return std::make_unique<CommandSuite>(session, named, std::move(tool), import_defaults);
}

}  // namespace warpwatch::adapters
