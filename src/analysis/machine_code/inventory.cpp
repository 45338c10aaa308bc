#include "analysis/machine_code/inventory.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "analysis/limits/occupancy.hpp"
#include "analysis/machine_code/stable_name.hpp"
#include "core/model/error.hpp"
#include "core/model/json.hpp"
#include "core/os/files.hpp"

namespace warpwatch::machine_code {
namespace {

namespace fs = std::filesystem;

/// Versions and Python's tags follow the first dot, and would split a kernel's history. Cubins have
/// no suite, since compilers' caches keep them in folders that are named by hashes.
std::string suite_of(const fs::path& relative) {
  if (relative.extension() == ".cubin") return "";
  const auto name = relative.filename().string();
  return relative.parent_path() / name.substr(0, name.find('.', 1));
}

/// Triton's kernels get their shared memory at launch, and its cache says how much.
int shared_at_launch(fs::path cubin) {
  if (cubin.extension() != ".cubin" || !is_regular_file(cubin.replace_extension(".json"))) return 0;
  int bytes = 0;
  for_each_json(os::read_text(cubin), cubin.string(), [&](const Json& json) {
    if (json.has("num_warps")) json.read("shared", bytes);
  });
  return std::clamp(bytes, 0, 1 << 24);
}

std::vector<fs::path> binaries_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink()) continue;
    const auto& path = entry.path();
    if (is_binary_file(path) || path.extension() == ".cubin") files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

class InventoryBuilder {
 public:
  void add(const fs::path& path) {
    if (!exists(path)) throw Error("{}: no such file or folder", path.string());
    const auto before = std::pair(inventory_.kernels.size(), inventory_.unread.size());
    uncompiled_ = 0;
    if (is_directory(path)) {
      for (const auto& file : binaries_under(path)) add_file(file, file.lexically_relative(path));
    } else {
      add_file(path, path.filename());
    }
    if (before != std::pair(inventory_.kernels.size(), inventory_.unread.size())) return;
    if (uncompiled_ == 0) return inventory_.without_kernels.push_back(path);
    inventory_.unread.push_back(path.string() +
                                ": it holds only PTX or LTO code; compile for a real architecture, "
                                "as with nvcc -arch=sm_90");
  }

  void add_unlinked(const std::vector<fs::path>& objects) {
    if (objects.empty()) return;
    const auto key = [](const CompiledKernel& kernel) {
      return std::pair(kernel.id.name, capability_of(kernel.id));
    };
    std::set<std::pair<std::string, int>> linked;
    for (const auto& kernel : inventory_.kernels) linked.insert(key(kernel));
    const auto is_new = [&](const auto& kernel) { return !linked.contains(key(kernel)); };
    for (const auto& object : objects) {
      InventoryBuilder alone;
      alone.add(object);
      auto& own = alone.inventory_.kernels;
      if (std::ranges::any_of(own, is_new))
        std::ranges::move(own, back_inserter(inventory_.kernels));
    }
  }

  Inventory finish(const Selection& selection) && {
    auto& kernels = inventory_.kernels;
    const auto key = [](const CompiledKernel& kernel) {
      const auto& own = kernel.resources;
      return std::tie(kernel.id, own.threads, own.shared_memory, own.code_size, own.code_hash);
    };
    // Each source file that uses a template has its own copy of the same code.
    std::ranges::stable_sort(kernels, {}, key);
    kernels.erase(std::ranges::unique(kernels, {}, key).begin(), kernels.end());
    number_variants();
    std::erase_if(kernels, [&](const auto& kernel) { return !selection.selects(kernel.id); });
    return std::move(inventory_);
  }

 private:
  void add_file(const fs::path& path, const fs::path& relative) {
    const auto count = inventory_.kernels.size();
    try {
      if (!is_regular_file(path)) throw Error("it is not a plain file");
      const int shared = shared_at_launch(path);
      for_each_binary(path, [&](const Binary& binary) {
        const auto suite = suite_of(binary.member.empty() ? relative : fs::path(binary.member));
        if (binary.code.cubins.empty()) uncompiled_ += binary.code.uncompiled;
        for (const auto& stored : binary.code.cubins) {
          add_cubin({binary.file, stored, last_write_time(path)}, suite, shared);
        }
      });
    } catch (const Error& error) {
      inventory_.kernels.resize(count);
      inventory_.unread.push_back(fmt::format("{}: {}", path.string(), error.what()));
    }
  }

  void add_cubin(CubinSource cubin, const std::string& suite, int shared) {
    const auto source = std::make_shared<CubinSource>(std::move(cubin));
    auto found = read_kernels(source->stored.decompress());
    for (auto& [symbol, resources] : found.kernels) {
      const auto [known, fresh] = names_.try_emplace(symbol);
      if (fresh) known->second = stable_name(symbol);
      resources.shared_memory = std::max(resources.shared_memory, shared);
      inventory_.kernels.push_back({{suite, known->second, {{kArchParam, found.architecture}}},
                                    std::move(resources),
                                    std::move(symbol),
                                    source});
    }
  }

  /// The first keeps its plain id, so that its history goes on when a second appears.
  void number_variants() {
    const CaseId* first = nullptr;
    int number = 0;
    for (auto& kernel : inventory_.kernels) {
      if (first != nullptr && kernel.id == *first) {
        kernel.id.params[kVariantParam] = std::to_string(++number);
      } else {
        first = &kernel.id;
        number = 1;
      }
    }
  }

  Inventory inventory_;
  std::unordered_map<std::string, std::string> names_;  ///< Each architecture has the same ones.
  int uncompiled_ = 0;
};

}  // namespace

std::vector<std::string> Inventory::problems() const {
  auto all = unread;
  for (const auto& path : without_kernels) all.push_back(path + ": it holds no CUDA kernels");
  return all;
}

void Inventory::require_kernels() const {
  if (!kernels.empty()) return;
  if (problems().empty()) throw Error("no kernel matches the filter");
  throw Error("{}", fmt::join(problems(), "\n"));
}

Inventory inspect(const std::vector<fs::path>& paths, const Selection& selection,
                  const std::vector<fs::path>& objects) {
  InventoryBuilder builder;
  for (const auto& path : paths) builder.add(path);
  builder.add_unlinked(objects);
  return std::move(builder).finish(selection);
}

int capability_of(const CaseId& id) {
  const auto arch = id.params.find(kArchParam);
  if (arch == id.params.end() || !arch->second.starts_with("sm_")) return 0;
  return std::atoi(arch->second.c_str() + 3);
}

std::optional<double> allowed_occupancy(const CaseId& id, const Resources& resources) {
  const auto occupancy = limits::occupancy_on(
      capability_of(id), {resources.threads, resources.registers, resources.shared_memory});
  return occupancy ? std::optional(occupancy->share) : std::nullopt;
}

Run to_run(const Inventory& inventory) {
  Run run{.id = random_id(), .measured = date_now(), .machine = {kMachine}};
  run.results.reserve(inventory.kernels.size() * kMetrics.size());
  for (const auto& kernel : inventory.kernels) {
    for (const auto& metric : kMetrics) {
      if (!metric.is_known(kernel.resources)) continue;
      run.results.push_back({.id = kernel.id,
                             .metric = metric.name,
                             .unit = metric.unit,
                             .value = static_cast<double>(kernel.resources.*metric.value),
                             .exact = true});
    }
  }
  return run;
}

}  // namespace warpwatch::machine_code
