#pragma once

#include <map>
#include <vector>

#include "core/model/run.hpp"

namespace warpwatch::conductor {

/// Pools the launches of each case.
class ResultPool {
 public:
  /// Adds one launch of one case, as a Suite delivers it. A case that was ever skipped or failed
  /// stays so: a crash in one launch of three is still a crash.
  void add(std::vector<Result> results, std::optional<int> pair = std::nullopt);

  /// The case's metrics so far; none if it has not been reached.
  [[nodiscard]] const std::vector<Result>& of(const CaseId& id) const;
  [[nodiscard]] bool stopped(const CaseId& id) const;

  /// The results of these cases, in their order.
  [[nodiscard]] std::vector<Result> results(const std::vector<CaseId>& order) const;

 private:
  std::map<CaseId, std::vector<Result>> cases_;
};

/// Says which process made these launches, since it may make more.
void mark_process(std::vector<Result>& results, int process);

/// Widens `all` to cover `more`.
void merge(std::optional<Conditions>& all, const std::optional<Conditions>& more);

}  // namespace warpwatch::conductor
