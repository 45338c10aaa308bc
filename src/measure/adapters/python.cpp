#include "measure/adapters/python.hpp"

#include <algorithm>

#include "core/os/files.hpp"
#include "core/os/variable.hpp"
#include "measure/adapters/command_suite.hpp"
#include "measure/adapters/forks.hpp"
#include "measure/adapters/suites.hpp"
#include "measure/conductor/socket_worker.hpp"
#include "measure/conductor/worker_suite.hpp"

namespace warpwatch::adapters {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> asv_config_of(const fs::path& path) {
  if (const auto inside = asv_config(path)) return inside;
  std::error_code unusable;
  const bool is_one = path.stem() == "asv.conf" && is_regular_file(path, unusable);
  return is_one ? std::optional(path) : std::nullopt;
}

/// Replaces the command's first word.
void start_as(os::Command& command, Words words) {
  words.insert(words.begin(), {interpreter(command), python_starter()});
  words.emplace_back("--");
  words.insert(words.end(), command.argv.begin() + 1, command.argv.end());
  command.argv = std::move(words);
}

std::unique_ptr<conductor::Suite> open_asv(conductor::Session& session, conductor::Program program,
                                           const fs::path& config) {
  if (program.suite.empty()) program.suite = asv_environment(program.command);
  // What setup_cache makes is kept here for all the launches.
  const auto caches = std::make_shared<os::TempDir>();
  start_as(program.command, {"asv", program.suite, config, caches->path()});
  const auto launch = conductor::socket_workers(
      Forks(/*times_host=*/true).start(session, program.command, session.output()));
  return std::make_unique<conductor::WorkerSuite>(session, program,
                                                  [caches, launch] { return launch(); });
}

}  // namespace

std::optional<fs::path> asv_config(const fs::path& folder) {
  std::error_code unusable;
  for (const char* name : {"asv.conf.json", "asv.conf.jsonc"}) {
    if (is_regular_file(folder / name, unusable)) return folder / name;
  }
  return std::nullopt;
}

bool is_python_suite(const fs::path& path, const Intercepts& intercepts) {
  return kind_of(path, intercepts) != PythonKind::other || is_warpwatch_suite(path, intercepts) ||
         !script_files(path, intercepts).empty();
}

bool is_warpwatch_suite(const fs::path& path, const Intercepts& intercepts) {
  const auto kind = kind_of(path, intercepts);
  return kind == PythonKind::benchmarks || kind == PythonKind::measures || asv_config_of(path) ||
         !benchmark_files(path).empty();
}

std::unique_ptr<conductor::Suite> open_python(conductor::Session& session,
                                              conductor::Program program) {
  const auto path = absolute(fs::path(program.command.argv.front())).lexically_normal();
  if (const auto config = asv_config_of(path)) return open_asv(session, program, *config);
  if (program.suite.empty()) program.suite = program_name(program);
  if (kind_of(path) == PythonKind::measures) {
    start_as(program.command, {"script", std::string(kOut), path});
    return std::make_unique<CommandSuite>(session, program, std::make_unique<Tool>(),
                                          formats::ImportDefaults{});
  }
  Words words{"benchmarks", program.suite, path};
  std::ranges::copy(benchmark_files(path), std::back_inserter(words));
  start_as(program.command, words);
  return std::make_unique<conductor::WorkerSuite>(
      session, program,
      conductor::socket_workers(
          program.kept<Forks>().start(session, program.command, session.output())));
}

std::string interpreter(const os::Command& command) {
  constexpr const char* kVariable = "WARPWATCH_PYTHON";
  if (command.environment.contains(kVariable)) return command.environment.at(kVariable);
  return os::variable(kVariable, "python3");
}

void give_interpreter(os::Command& command) {
  const fs::path file = command.argv.front();
  if (file.extension() != ".py" || !exists(file)) return;
  if (access(file.c_str(), X_OK) == 0 && os::read_text(file).starts_with("#!")) return;
  // A shell line keeps the file before any arguments that are put in front of the user's.
  command.environment["WARPWATCH_PYTHON"] = interpreter(command);
  command.environment["WARPWATCH_FILE"] = command.argv.front();
  auto argv = os::shell_command(R"(exec "$WARPWATCH_PYTHON" "$WARPWATCH_FILE")").argv;
  argv.insert(argv.end(), command.argv.begin() + 1, command.argv.end());
  command.argv = std::move(argv);
}

std::string asv_environment(os::Command command) {
  command.argv = {interpreter(command), "-c", "import sys; print(sys.executable, end='')"};
  os::Process process(command, os::Process::Output::capture);
  process.wait(os::kForever);
  if (!process.ending()->ok()) {
    throw Error("{} {}: {}", command.argv[0], process.ending()->describe(),
                os::last_lines(process.log(), 5));
  }
  auto name = "existing-py" + process.captured();
  std::ranges::replace_if(
      name, [](char c) { return std::string_view("/<>:\"^|?*").find(c) != std::string_view::npos; },
      '_');
  return name;
}

std::optional<fs::path> python_package() {
  const auto own = fs::read_symlink("/proc/self/exe").parent_path();
  // In a wheel, in a build folder, and after `cmake --install`.
  for (const auto& folder :
       {own.parent_path(), own / "python/warpwatch", own / WARPWATCH_PYTHON_DIR / "warpwatch"}) {
    if (exists(folder / "_start.py")) return folder.lexically_normal();
  }
  return std::nullopt;
}

fs::path python_starter() {
  const auto package = python_package();
  if (!package) throw Error("this warpwatch was built with -DWARPWATCH_PYTHON=OFF");
  return *package / "_start.py";
}

}  // namespace warpwatch::adapters
