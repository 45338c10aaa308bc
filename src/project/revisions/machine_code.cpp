#include "project/revisions/machine_code.hpp"

#include <algorithm>
#include <set>

#include "measure/adapters/suites.hpp"
#include "project/revisions/isolation.hpp"

namespace warpwatch::revisions {
namespace {

namespace fs = std::filesystem;

/// What a build made in a folder, without CMake's probes and objects.
void add_products(const fs::path& folder, std::set<fs::path>& files, std::set<fs::path>& objects) {
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const auto& path = entry->path();
    if (path.filename() == "CMakeFiles" || path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_symlink() && machine_code::is_binary_file(path)) {
      (path.extension() == ".o" ? objects : files).insert(path);
    }
  }
}

}  // namespace

machine_code::Inventory inspect(const Revision& revision, const Selection& selection) {
  std::set<std::filesystem::path> files;
  std::set<std::filesystem::path> objects;
  std::set<std::filesystem::path> folders_of_scripts;
  for (const auto& built : revision.programs) {
    const auto& command = built.program.command;
    if (const fs::path first = command.argv.front(); first.is_absolute() && is_directory(first)) {
      const auto known = files.size();
      add_products(first, files, objects);
      if (files.size() > known) continue;  // Otherwise it may hold Python benchmarks.
    }
    auto own = adapters::named_files(command);
    std::erase_if(own, [&](const auto& file) {
      return !is_within(file, command.directory) || !machine_code::is_binary_file(file);
    });
    if (own.empty()) folders_of_scripts.insert(command.directory);
    files.insert(own.begin(), own.end());
    for (const auto& library : linked_libraries(own, command.environment, command.directory)) {
      files.insert(library.lexically_normal());
    }
  }
  for (const auto& folder : folders_of_scripts) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const auto& path = entry.path();
      if (path.extension() == ".so" && machine_code::is_binary_file(path)) files.insert(path);
    }
  }
  auto inventory = machine_code::inspect({files.begin(), files.end()}, selection,
                                         {objects.begin(), objects.end()});
  // A project's host programs and libraries are no fault, unless it has nothing else.
  if (!inventory.kernels.empty()) inventory.without_kernels.clear();
  if (files.empty() && objects.empty()) {
    throw Error("{} has no binary to inspect; name a program or library in a suite's `programs`",
                short_hash(revision.commit));
  }
  return inventory;
}

}  // namespace warpwatch::revisions
