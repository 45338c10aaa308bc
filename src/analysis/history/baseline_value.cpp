#include "analysis/history/baseline_value.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/history/noise.hpp"
#include "core/stats/signal.hpp"

namespace warpwatch::history {
namespace {

/// The usual level at a commit is the median of up to this many points on each side of it.
constexpr std::size_t kNeighboursEachSide = 8;
/// Two runs agree within this many standard deviations, and in any case within the share below.
constexpr double kAgreeingDeviations = 4;
constexpr double kLeastTolerance = 0.01;
/// The share within which they agree while the noise is not known.
constexpr double kBlindTolerance = 0.2;
/// A point with the counterpart's procedure is preferred if it is among this many latest ones.
constexpr std::size_t kPointsSearched = 3;

std::optional<std::size_t> last_point(const History& history, const OrderedSeries& ordered,
                                      std::size_t position, const std::optional<Procedure>& like) {
  const auto& commits = history.commit_order.commits;
  std::vector<std::size_t> latest;
  for (auto i = ordered.points.size(); i-- > 0 && latest.size() < kPointsSearched;) {
    const auto at = ordered.points[i].position;
    // Only git can say that a commit is an ancestor, and was not pushed away.
    if (at > position || (commits[position].in_git && !commits[at].in_git)) continue;
    if (ordered.procedures[ordered.points[i].procedure] == like) return i;
    latest.push_back(i);
  }
  return latest.empty() ? std::nullopt : std::optional(latest.front());
}

/// The other points near `point` that share its procedure and its confirmed level, by their values.
std::vector<std::size_t> neighbours_of(const History& history, const OrderedSeries& ordered,
                                       std::span<const stats::Step> steps, std::size_t point,
                                       const std::string& head) {
  const auto procedure = ordered.points[point].procedure;
  auto first = point - std::min(point, kNeighboursEachSide);
  auto end = point + kNeighboursEachSide + 1;
  for (const auto& step : steps) {
    if (!step.confirmed || ordered.points[step.at].procedure != procedure) continue;
    if (step.at <= point) first = std::max(first, step.at);
    if (step.at > point) end = std::min(end, step.at);
  }
  auto near = ordered.points_of(procedure);
  std::erase_if(near, [&](std::size_t i) {
    const auto& commit = history.commit_order.commits[ordered.points[i].position].commit;
    return i < first || i >= end || i == point || same_commit(commit, head);
  });
  std::ranges::sort(near, {}, [&](std::size_t i) { return ordered.values[i]; });
  return near;
}

/// The neighbour that shows what `point` should have read, if they agree on that.
std::optional<std::size_t> typical_of(const OrderedSeries& ordered,
                                      std::span<const std::size_t> near, std::size_t point,
                                      double tolerance) {
  if (near.size() < 2) return std::nullopt;
  const auto& values = ordered.values;
  const auto agree = [&](std::size_t a, std::size_t b) {
    return !stats::differ(values[a], values[b], tolerance);
  };
  const auto middle = near[(near.size() - (ordered.worse > 0 ? 1 : 0)) / 2];
  // The last two runs may show an improvement that is too recent to be confirmed.
  const auto latest = point - 1;
  const bool improved =
      std::ranges::count(near, latest) + std::ranges::count(near, latest - 1) == 2 &&
      agree(latest, latest - 1) && !agree(middle, latest) &&
      (values[latest] - values[middle]) * ordered.worse < 0;
  if (improved) return latest;
  const auto agreeing =
      std::ranges::count_if(near, [&](std::size_t i) { return agree(middle, i); });
  return agreeing * 2 > std::ssize(near) ? std::optional(middle) : std::nullopt;
}

/// Whether `value` is far worse than `usual`, and head's value does not agree with it.
bool is_bad_night(const OrderedSeries& ordered, double usual, double value, double counterpart,
                  double tolerance) {
  const bool head_agrees = !stats::differ(value, counterpart, tolerance) &&
                           std::abs(counterpart - value) < std::abs(counterpart - usual);
  return stats::differ(usual, value, tolerance) && (value - usual) * ordered.worse >= 0 &&
         !head_agrees;
}

}  // namespace

std::optional<BaselineValue> baseline_value(const History& history, const store::Series& series,
                                            std::size_t position, const Run& other,
                                            const Result* counterpart, StepEvidence& evidence) {
  const OrderedSeries ordered(history, series);
  std::optional<Procedure> like;
  if (counterpart != nullptr) like.emplace(other, counterpart->id.suite, counterpart->method);
  const auto last = last_point(history, ordered, position, like);
  if (!last) return std::nullopt;

  const auto steps = ordered.changes(0).steps;
  std::vector<std::size_t> step_positions(steps.size());
  std::ranges::transform(steps, step_positions.begin(),
                         [&](const stats::Step& step) { return ordered.points[step.at].position; });
  const auto& point = ordered.points[*last];
  const auto noise_beside = [&](std::optional<double> change) {
    return noise_of(history, series, step_positions, other.commit, change);
  };
  // With a change of zero, no bad night counts as noise, so none can hide another.
  BaselineValue chosen{point, point, ordered.values[*last], noise_beside(0),
                       ordered.procedures[point.procedure]};
  const double tolerance =
      chosen.noise ? std::max(kAgreeingDeviations * chosen.noise->deviation, kLeastTolerance)
                   : kBlindTolerance;
  // The median of two repeats is their mean, of which one bad run would be half.
  const double own = std::ranges::find(series.points, point.run, &store::Point::run)->value;
  if (stats::differ(own, chosen.value, tolerance)) chosen.value = own;

  if (ordered.exact || !like || counterpart->status != Status::ok) return chosen;
  const auto near = neighbours_of(history, ordered, steps, *last, other.commit);
  auto [substitute, doubt] =
      weigh_recent_levels({history, series, ordered, steps, *last, counterpart->value,
                           other.dirty ? std::string_view() : other.commit, tolerance},
                          evidence);
  const auto typical = typical_of(ordered, near, *last, tolerance);
  if (typical && is_bad_night(ordered, ordered.values[*typical], chosen.value, counterpart->value,
                              tolerance)) {
    substitute = typical;
  } else {
    chosen.doubt = std::move(doubt);
  }
  if (substitute) {
    chosen.used = ordered.points[*substitute];
    chosen.value = ordered.values[*substitute];
  }
  if (chosen.value != 0) chosen.noise = noise_beside(counterpart->value / chosen.value - 1);
  if (like->by_warpwatch != chosen.procedure.by_warpwatch) {
    chosen.noise = across_tools(chosen.noise);
  }
  return chosen;
}

}  // namespace warpwatch::history
