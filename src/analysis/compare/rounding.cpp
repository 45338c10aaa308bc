#include "analysis/compare/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/units.hpp"

namespace warpwatch::compare {
namespace {

/// A zero may also mean that a case did not run. But a rise from it by this much needs a look.
constexpr double kManySteps = 10;

/// A zero that a file gives as a time. A value without a unit is taken for one if lower is better.
bool is_rounded_to_zero(const Result& result) {
  if (result.value != 0 || result.exact) return false;
  if (result.rounding == 0) return result.unit == "s" && result.launches.empty();
  return result.unit == "s" || (result.unit.empty() && result.better == Better::lower);
}

}  // namespace

bool within_rounding(double difference, double step) {
  // The steps are decimal, so a double holds them only nearly.
  return step > 0 && std::abs(difference) <= step * (1 + 1e-6);
}

void respect_rounding(const Match& match, Row& row) {
  const auto& [base, head] = match;
  const double step = std::max(base->rounding, head->rounding);
  const bool one_step = within_rounding(head->value - base->value, step);
  const bool called = is_change(row.verdict) || row.suspect;
  const bool coarse =
      row.verdict == Verdict::unchanged && step > row.threshold * std::abs(base->value);
  if (is_rounded_to_zero(*base) || is_rounded_to_zero(*head)) {
    row.note = "a time is rounded to zero, below the precision of its file; write more digits";
  } else if (one_step && (called || coarse)) {
    row.note =
        fmt::format("the file rounds to {}, and one such step is no verdict; write more digits",
                    format_value(step, row.unit));
  } else {
    return;
  }
  row.verdict = Verdict::inconclusive;
  row.suspect = is_rounded_to_zero(*base) && step > 0 && head->value > kManySteps * step;
  row.interval.reset();
  row.why = {};
  row.profile.reset();
}

}  // namespace warpwatch::compare
