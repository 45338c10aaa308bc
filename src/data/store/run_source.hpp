#pragma once

#include <cstdint>
#include <vector>

#include "core/model/run.hpp"

namespace warpwatch::store {

/// A stored run, which never changes.
struct Entry {
  std::int64_t number = 0;  ///< Rises in the order of storing.
  Run header;               ///< Without its results.
};

/// Gives what a snapshot leaves out of its runs. A store is one, and so is the data branch.
class RunSource {
 public:
  RunSource() = default;
  RunSource(const RunSource&) = delete;
  RunSource& operator=(const RunSource&) = delete;
  virtual ~RunSource() = default;

  /// The run with its results.
  [[nodiscard]] virtual Run load(const Entry& entry) const = 0;
  /// Those of its results that are more than a value: failures, samples, kernels and the like.
  [[nodiscard]] virtual std::vector<Result> detailed(const Entry& entry) const = 0;
};

}  // namespace warpwatch::store
