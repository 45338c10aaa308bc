#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "analysis/machine_code/binaries.hpp"
#include "analysis/machine_code/resources.hpp"
#include "core/model/run.hpp"

// What can be said of kernels from their machine code alone, with no GPU: their resources and
// instructions (`inspect`), and how those differ between two builds (`compare --static`). It is
// described in docs/machine-code.md. binaries.hpp finds the cubins, resources.hpp reads one, this
// file names the kernels as cases, and changes.hpp compares two builds.
namespace warpwatch::machine_code {

inline constexpr const char* kArchParam = "arch";
/// Numbers the kernels of one suite that share a name and an architecture, but not their code.
inline constexpr const char* kVariantParam = "variant";

/// Where a cubin can be read again, so that it need not stay in memory.
struct CubinSource {
  std::shared_ptr<const MappedFile> file;
  StoredCubin stored;
  std::filesystem::file_time_type built;
};

struct CompiledKernel {
  CaseId id;
  Resources resources;
  std::string symbol;
  std::shared_ptr<const CubinSource> source;
};

struct Inventory {
  std::vector<CompiledKernel> kernels;       ///< By suite, name and architecture.
  std::vector<std::string> unread;           ///< Why each damaged or uncompiled input was left out.
  std::vector<std::string> without_kernels;  ///< The inputs that have no GPU code at all.

  /// A sentence for each of both.
  [[nodiscard]] std::vector<std::string> problems() const;
  /// Throws, with the reasons, if there is no kernel.
  void require_kernels() const;
  [[nodiscard]] bool is_one_suite() const {
    return kernels.empty() || kernels.front().id.suite == kernels.back().id.suite;
  }
};

/// A binary's suite is its name up to the first dot, with its path inside a folder or wheel.
/// Throws if a path does not exist. One of the `objects` counts only if it has a kernel that none
/// of the `paths` has: most are steps on the way to those, and would give each kernel twice.
Inventory inspect(const std::vector<std::filesystem::path>& paths, const Selection& selection = {},
                  const std::vector<std::filesystem::path>& objects = {});

/// 90 for a kernel of sm_90a; zero if the id names no architecture.
int capability_of(const CaseId& id);

/// The share of a multiprocessor's warps that the resources allow: at the declared block size, or
/// else at the best one.
std::optional<double> allowed_occupancy(const CaseId& id, const Resources& resources);

/// The name of the machine in every run, since the values depend on none.
inline constexpr const char* kMachine = "machine code";

/// A run with each of kMetrics that is known, for each kernel.
Run to_run(const Inventory& inventory);

}  // namespace warpwatch::machine_code
