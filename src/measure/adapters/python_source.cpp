#include "measure/adapters/python_source.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "core/model/strings.hpp"
#include "core/os/files.hpp"
#include "measure/protocol/messages.hpp"

namespace warpwatch::adapters {
namespace {

namespace fs = std::filesystem;

/// Words that a use of a known timing function leaves in the text.
constexpr std::array kTimingWords{"do_bench",       "perf_report",       "utils.benchmark",
                                  "bench_gpu_time", "bench_kineto",      "deep_gemm.testing",
                                  "tritonbench",    "testing.benchmark", "utils import benchmark"};
constexpr std::array kGpuLibraries{"torch", "triton", "cupy", "jax", "cutlass", "tilelang"};

bool is_python_file(const fs::path& path) {
  std::error_code unusable;
  return path.extension() == ".py" && is_regular_file(path, unusable);
}

/// One Python file's text, and what its lines import.
class Source {
 public:
  explicit Source(const fs::path& file) : text_(os::read_text(file)) {
    std::istringstream lines(text_);
    for (std::string line; std::getline(lines >> std::ws, line);) {
      const bool imports = line.starts_with("import ") || line.starts_with("from ");
      if (imports) note_imports(line.substr(0, line.find('#')));
      const auto head = line.substr(0, line.find_first_of("( \t\r#"));
      const bool renames =
          (imports || head == "benchmark") && line.find("benchmark as ") != std::string::npos;
      decorates_ |= renames || head == "@benchmark" || head == "warpwatch.benchmark" ||
                    (head.starts_with('@') && head.ends_with(".benchmark"));
    }
  }

  [[nodiscard]] bool says(std::string_view word) const { return text_.find(word) != text_.npos; }
  [[nodiscard]] bool has_shebang() const { return text_.starts_with("#!"); }
  /// Every part of every dotted name in its import statements.
  [[nodiscard]] const std::set<std::string>& imported() const { return imported_; }
  [[nodiscard]] bool imports_us() const { return imported_.contains("warpwatch"); }
  [[nodiscard]] bool has_benchmarks() const { return imports_us() && decorates_; }
  [[nodiscard]] bool measures() const {
    return imports_us() && (says("measure(") || says("compare(")) && says("name=");
  }
  [[nodiscard]] bool uses_nvbench() const {
    return imported_.contains("cuda") && says("run_all_benchmarks(");
  }
  [[nodiscard]] bool uses_gpu() const {
    return std::ranges::any_of(kGpuLibraries, [&](auto name) { return imported_.contains(name); });
  }
  [[nodiscard]] bool times(const Intercepts& intercepts) const {
    return std::ranges::any_of(kTimingWords, [&](auto word) { return says(word); }) ||
           std::ranges::any_of(intercepts, [&](const std::string& name) {
             return says(name.substr(name.find_last_of(":.") + 1));
           });
  }

 private:
  void note_imports(std::string line) {
    std::ranges::replace_if(line, [](char c) { return c == '.' || c == ',' || c == ';'; }, ' ');
    std::istringstream words(line);
    imported_.insert(std::istream_iterator<std::string>(words), {});
  }

  std::string text_;
  std::set<std::string> imported_;
  bool decorates_ = false;
};

/// Reads each file once.
class Sources {
 public:
  const Source& of(const fs::path& file) { return read_.try_emplace(file, file).first->second; }

  /// The files beside it that it imports, and those that they import in turn.
  std::set<fs::path> helpers_of(const fs::path& file) {
    std::set<fs::path> found{file};
    for (std::vector waiting{file}; !waiting.empty();) {
      const auto& source = of(waiting.back());
      waiting.pop_back();
      for (const auto& name : source.imported()) {
        const auto helper = file.parent_path() / (name + ".py");
        if (is_python_file(helper) && found.insert(helper).second) waiting.push_back(helper);
      }
    }
    found.erase(file);
    return found;
  }

  /// Whether it holds for the file or for one of its helpers.
  template <class Test>
  bool any(const fs::path& file, const Test& test) {
    const auto holds = [&](const fs::path& each) { return std::invoke(test, of(each)); };
    return holds(file) || std::ranges::any_of(helpers_of(file), holds);
  }

  bool times(const fs::path& file, const Intercepts& intercepts) {
    return any(file, [&](const Source& source) { return source.times(intercepts); });
  }

  PythonKind kind(const fs::path& file, const Intercepts& intercepts, StartedBy starter) {
    const auto& own = of(file);
    if (own.has_benchmarks()) return PythonKind::benchmarks;
    if (own.uses_nvbench()) return PythonKind::nvbench;
    const bool timed = times(file, intercepts);
    if (intercepts.empty() && (any(file, &Source::measures) || (own.imports_us() && !timed))) {
      return PythonKind::measures;
    }
    if (starter == StartedBy::warpwatch && !own.has_shebang()) return PythonKind::script;
    const bool suggests = timed || !intercepts.empty() || any(file, &Source::uses_gpu);
    return suggests && !own.says(protocol::kSocketVariable) ? PythonKind::script
                                                            : PythonKind::other;
  }

 private:
  std::map<fs::path, Source> read_;
};

/// Outside hidden folders and virtual environments.
template <class Test>
std::vector<fs::path> python_files(const fs::path& folder, const Test& test) {
  std::vector<fs::path> files;
  std::error_code unusable;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                              unusable);
       entry != end(entry); entry.increment(unusable)) {
    const auto& path = entry->path();
    if (path.filename().string().starts_with('.') || exists(path / "pyvenv.cfg", unusable)) {
      entry.disable_recursion_pending();
    } else if (is_python_file(path) && test(path)) {
      files.push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

PythonKind kind_of(const fs::path& file, const Intercepts& intercepts, StartedBy starter) {
  return is_python_file(file) ? Sources().kind(file, intercepts, starter) : PythonKind::other;
}

std::vector<fs::path> benchmark_files(const fs::path& folder) {
  return python_files(folder, [](const fs::path& file) { return Source(file).has_benchmarks(); });
}

std::vector<fs::path> nvbench_files(const fs::path& folder) {
  return python_files(folder, [](const fs::path& file) { return Source(file).uses_nvbench(); });
}

std::vector<fs::path> script_files(const fs::path& folder, const Intercepts& intercepts) {
  Sources sources;
  auto files = python_files(folder, [&](const fs::path& file) {
    // The timing may be in an installed package, which is not read.
    const bool is_named_so = file.stem().string().find("bench") != std::string::npos;
    return file.stem() != "__init__" && file.stem() != "conftest" &&
           sources.kind(file, intercepts, StartedBy::warpwatch) == PythonKind::script &&
           (sources.times(file, intercepts) || (is_named_so && sources.of(file).uses_gpu()));
  });
  std::set<fs::path> helpers;
  for (const auto& file : files) helpers.merge(sources.helpers_of(file));
  std::erase_if(files, [&](const fs::path& file) {
    return helpers.contains(file) && !sources.of(file).says("__main__");
  });
  return files;
}

bool only_defines(const fs::path& file) {
  const auto text = os::read_text(file);
  const auto acts = [](const std::string& line) {
    const auto before_call = line.substr(0, line.find('('));
    const bool calls = before_call.size() < line.size() && !before_call.empty() &&
                       before_call.find_first_of(" \t@#)") == line.npos;
    const bool times = !line.starts_with(' ') && line.find("bench(") != line.npos;
    return calls || (times && !line.starts_with("def ")) || line.starts_with("for ") ||
           line.starts_with("with ") || line.starts_with("def test_");
  };
  return text.find("__main__") == text.npos && std::ranges::none_of(split(text, '\n'), acts);
}

bool speaks_protocol(const fs::path& file) {
  return is_python_file(file) && Source(file).says(protocol::kSocketVariable);
}

}  // namespace warpwatch::adapters
