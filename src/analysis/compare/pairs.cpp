#include "analysis/compare/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace warpwatch::compare {
namespace {

/// The controls of two contexts differ by up to a quarter. More is not chance, and is left in.
constexpr double kMostControlRatio = 1.35;
/// The control leaves a standard deviation of up to 5% in the ratio of two contexts' gaps. This is
/// three of those.
constexpr double kMostUncontrolled = 0.15;

/// Gives each launch by the number of its pair.
std::map<int, const Launch*> by_pair(const Result& result) {
  std::map<int, const Launch*> launches;
  for (const auto& launch : result.launches) {
    const int pair = launch.pair.value_or(static_cast<int>(launches.size()));
    if (!launches.emplace(pair, &launch).second) {
      throw Error("{} has two launches in pair {}", to_string(result.id), pair);
    }
  }
  return launches;
}

using Partners = std::vector<std::array<const Launch*, 2>>;

Partners partners(const Result& base, const Result& head) {
  Partners all;
  const auto heads = by_pair(head);
  for (const auto& [pair, launch] : by_pair(base)) {
    if (heads.contains(pair)) all.push_back({launch, heads.at(pair)});
  }
  return all;
}

/// Head's gaps over base's, as far as their contexts explain it. Both launches have gaps.
double ratio_by_control(const Launch& base, const Launch& head) {
  const auto& [before, after] = std::pair(base.gaps->control, head.gaps->control);
  return std::clamp(before && after ? *after / *before : 1, 1 / kMostControlRatio,
                    kMostControlRatio);
}

double launches_in_a_call(const Result& result) {
  double count = 0;
  for (const auto& kernel : result.kernels) count += kernel.count;
  return count;
}

/// Whether what the controls leave of the difference in the sides' gaps is no more than chance
/// would leave in so many processes.
bool gaps_are_alike(const Partners& pairs) {
  std::vector<double> left;
  std::set<int> processes;
  for (const auto& [base, head] : pairs) {
    if (!base->gaps || !head->gaps) return false;
    if (base->gaps->seconds <= 0 || head->gaps->seconds <= 0) return false;
    left.push_back(
        std::log(head->gaps->seconds / base->gaps->seconds / ratio_by_control(*base, *head)));
    processes.insert(head->process.value_or(-static_cast<int>(left.size())));
  }
  return !left.empty() &&
         std::abs(stats::mean(left)) * std::sqrt(processes.size()) <= kMostUncontrolled;
}

stats::LaunchSummary summary_of(const Launch& launch, double step, double factor_on_gaps) {
  auto summary = stats::summarize_launch(launch.samples(), step);
  if (!launch.gaps) return summary;
  const double shift =
      std::min(launch.gaps->seconds, summary.trimmed.centre) * (factor_on_gaps - 1);
  summary.trimmed.centre += shift;
  summary.mean.centre += shift;
  return summary;
}

std::vector<std::vector<Pair>> grouped(std::span<const Pair> pairs) {
  std::vector<std::vector<Pair>> groups;
  std::map<int, std::size_t> places;
  for (const auto& pair : pairs) {
    const auto place = pair.process ? places.try_emplace(*pair.process, groups.size()).first->second
                                    : groups.size();
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(pair);
  }
  return groups;
}

/// On a scale on which the sides may trade places, and which a time of 0 doesn't break.
double difference_of(const Pair& pair) {
  const double sum = std::abs(pair.head.trimmed.centre) + std::abs(pair.base.trimmed.centre);
  return sum > 0 ? 2 * (pair.head.trimmed.centre - pair.base.trimmed.centre) / sum : 0;
}

/// Empty unless every launch has its work.
std::set<std::string> values_of(const Result& result, std::string Work::* part) {
  std::set<std::string> values;
  for (const auto& launch : result.launches) {
    if (!launch.work) return {};
    values.insert(*launch.work.*part);
  }
  return values;
}

}  // namespace

double timer_step(const Result& result) {
  // GPU timestamps tick every 32 ns. A time much under 1 µs is an average over many calls.
  return result.unit == "s" ? std::min(32e-9, std::abs(result.value) / 30) : 0;
}

std::vector<Pair> pairs_of(const Result& base, const Result& head) {
  std::vector<Pair> pairs;
  const auto all = partners(base, head);
  const double count = launches_in_a_call(base);
  const bool alike =
      count > 0 && std::abs(launches_in_a_call(head) - count) < 0.01 && gaps_are_alike(all);
  for (const auto& [before, after] : all) {
    const double ratio = alike ? after->gaps->seconds / before->gaps->seconds
                         : before->gaps && after->gaps ? ratio_by_control(*before, *after)
                                                       : 1;
    pairs.push_back({summary_of(*before, timer_step(base), std::sqrt(ratio)),
                     summary_of(*after, timer_step(head), 1 / std::sqrt(ratio)), after->process});
  }
  return pairs;
}

std::vector<Pair> by_process(std::span<const Pair> pairs) {
  std::vector<Pair> units;
  for (const auto& group : grouped(pairs)) {
    std::array<std::vector<stats::LaunchSummary>, 2> sides;
    for (const auto& pair : group) {
      sides[0].push_back(pair.base);
      sides[1].push_back(pair.head);
    }
    units.push_back({stats::merged(sides[0]), stats::merged(sides[1])});
  }
  return units;
}

bool has_varying_kernels(const Result& result) {
  return values_of(result, &Work::kernels).size() > 1;
}

stats::Offsets offsets_of_processes(std::span<const Pair> pairs) {
  std::vector<std::vector<double>> differences;
  for (const auto& group : grouped(pairs)) {
    auto& own = differences.emplace_back();
    for (const auto& pair : group) own.push_back(difference_of(pair));
  }
  const bool can_tell = differences.size() > 1 && differences.size() < pairs.size();
  return can_tell ? stats::offsets_of(differences) : stats::Offsets();
}

Likeness likeness_of(const Result& base, const Result& head) {
  const auto is_same = [](const Launch& one, const Launch& other) {
    return one.work && one.work == other.work;
  };
  if (!base.launches.empty() && std::ranges::equal(base.launches, head.launches, is_same)) {
    return Likeness::same;
  }
  for (const auto& [part, likeness] : {std::pair(&Work::kernels, Likeness::other_kernels),
                                       std::pair(&Work::arguments, Likeness::other_arguments),
                                       std::pair(&Work::inputs, Likeness::other_inputs)}) {
    const auto before = values_of(base, part);
    const auto after = values_of(head, part);
    if (before.size() == 1 && after.size() == 1 && before != after) return likeness;
  }
  return Likeness::unknown;
}

}  // namespace warpwatch::compare
