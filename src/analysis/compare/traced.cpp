#include "analysis/compare/traced.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/model/warning_kinds.hpp"

namespace warpwatch::compare {
namespace {

/// A harness that runs for a set time keeps the GPU's total within about this share.
constexpr double kTotalUnderSetTime = 0.05;
/// Less host work between launches lets such a harness fit more in. A total that rises by more than
/// this is taken for more work, however the counts vary.
constexpr double kMostRiseUnderSetTime = 0.5;

/// Such a harness repeats the kernels of one iteration alike. Counts that move apart by this factor
/// mean other launches in an iteration. One run a side cannot show their noise, so it needs more.
constexpr double kOtherMix = 1.25;
constexpr double kOtherMixInOneRun = 1.75;

constexpr const char* kSetTimeReason = "the program seems to run for a set time";

/// An amount of GPU time, such as a program's total.
struct BothSides {
  double base = 0;
  double head = 0;

  [[nodiscard]] double change() const { return head / base - 1; }
};

/// The rows of one kernel name that both sides ran.
struct TracedKernel {
  Row* time = nullptr;
  Row* count = nullptr;
  Row* total = nullptr;
  bool count_varies = false;  ///< Between the launches of one side.
  bool ran_once = false;      ///< A side has one launch, so it is not known whether it would vary.
  bool same_shapes = false;
  BothSides typical_time;  ///< Of one launch, without its slow calls.

  [[nodiscard]] bool count_differs() const { return *count->base != *count->head; }
  [[nodiscard]] double count_ratio() const { return *count->head / *count->base; }
  [[nodiscard]] BothSides typical_total() const {
    return {*count->base * typical_time.base, *count->head * typical_time.head};
  }
  /// Whether it got faster and took no more time in all, which a set time turns into more launches.
  [[nodiscard]] bool sped_up() const {
    return time->verdict == Verdict::improved && total->change.value_or(0) <= kTotalUnderSetTime;
  }
};

std::set<std::pair<std::array<int, 3>, std::array<int, 3>>> shapes_of(const Result& result) {
  std::set<std::pair<std::array<int, 3>, std::array<int, 3>>> shapes;
  for (const auto& kernel : result.kernels) shapes.emplace(kernel.grid, kernel.block);
  return shapes;
}

std::vector<TracedKernel> traced_kernels(const std::vector<Match>& matches,
                                         const std::string& suite, std::vector<Row>& rows) {
  std::map<CaseId, TracedKernel> by_id;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto& row = rows[i];
    if (row.basis == Basis::none || row.id.suite != suite) continue;
    const auto& [base, head] = matches[i];
    auto& kernel = by_id[row.id];
    if (row.metric == kTotalMetric) {
      kernel.total = &row;
      kernel.same_shapes = shapes_of(*base) == shapes_of(*head);
    } else if (row.metric == kCountMetric) {
      kernel.count = &row;
      kernel.count_varies = !base->exact || !head->exact;
      kernel.ran_once = std::min(base->launches.size(), head->launches.size()) < 2;
    } else {
      kernel.time = &row;
      kernel.typical_time = {base->value, head->value};
    }
  }
  std::vector<TracedKernel> kernels;
  for (const auto& [id, kernel] : by_id) {
    if (kernel.time && kernel.count && kernel.total) kernels.push_back(kernel);
  }
  return kernels;
}

/// Whether most of the GPU's time went to kernels whose counts follow the clock. Either they vary
/// from run to run, or they differ between the sides in just the way that keeps the total.
bool runs_for_a_set_time(const std::vector<TracedKernel>& kernels, BothSides program) {
  double varying = 0;
  double compensating = 0;
  const double change = program.change();
  for (const auto& kernel : kernels) {
    if (kernel.count_varies) varying += *kernel.total->base;
    const double one_launch = *kernel.total->base / *kernel.count->base / program.base;
    // Counts that repeat exactly follow the clock only if the total moves much less than they do.
    const bool offset =
        kernel.ran_once || std::abs(change) < std::abs(kernel.count_ratio() - 1) / 2;
    if (kernel.count_differs() && kernel.same_shapes && offset &&
        std::abs(change) <= std::max(kTotalUnderSetTime, std::min(one_launch, kBlindThreshold))) {
      compensating += *kernel.total->base;
    }
  }
  return change <= kMostRiseUnderSetTime && std::max(varying, compensating) > program.base / 2;
}

/// Finds the kernel of which head may launch more in each iteration of a harness of set time. That
/// would be a slowdown which the time of a launch does not show.
const TracedKernel* launched_more(const std::vector<TracedKernel>& kernels, const Row* program) {
  std::vector<const TracedKernel*> repeated;
  for (const auto& kernel : kernels) {
    if (kernel.count_varies || kernel.count_differs()) repeated.push_back(&kernel);
  }
  if (repeated.empty()) return nullptr;
  const auto [fewest, most] = std::ranges::minmax(repeated, {}, &TracedKernel::count_ratio);
  const bool explained = std::ranges::any_of(kernels, &TracedKernel::sped_up);
  const bool moved =
      most->count->verdict == Verdict::regressed || fewest->count->verdict == Verdict::improved;
  const bool other_mix = moved && most->count_ratio() / fewest->count_ratio() >
                                      (most->ran_once ? kOtherMixInOneRun : kOtherMix);
  // One run's total is too uncertain, since a harness may fix its count from a few first calls.
  const bool more_in_all = program != nullptr && program->verdict == Verdict::regressed &&
                           !most->ran_once && most->count->verdict == Verdict::regressed;
  return !explained && (other_mix || more_in_all) ? most : nullptr;
}

void withdraw(Row& row, const char* why) {
  row.verdict = Verdict::skipped;
  row.basis = Basis::none;
  row.suspect = false;
  row.interval.reset();
  row.detectable.reset();
  row.why = {};
  row.note = fmt::format("not judged, since {}", why);
}

void relate(const TracedKernel& kernel, BothSides program, bool set_time) {
  const bool may_vary = kernel.count_differs() && kernel.ran_once &&
                        std::abs(kernel.count->change.value_or(0)) <= kBlindThreshold;
  const bool follows_clock =
      set_time ? kernel.count_varies || kernel.count_differs()
               : (kernel.count_varies || may_vary) && program.change() <= kMostRiseUnderSetTime;
  if (follows_clock) {
    const auto* why = set_time   ? kSetTimeReason
                      : may_vary ? "one run cannot show whether the number of launches is fixed"
                                 : "the number of launches varies from run to run";
    withdraw(*kernel.count, why);
    withdraw(*kernel.total, why);
    return;
  }
  // Work that was split or fused is judged by what it costs in all.
  if (kernel.total->verdict != Verdict::improved || !kernel.count_differs()) return;
  if (kernel.count->verdict == Verdict::regressed) {
    withdraw(*kernel.count, "the launches take less time in all");
  }
  if (kernel.time->verdict == Verdict::regressed && !kernel.same_shapes) {
    withdraw(*kernel.time, "fewer launches of another shape take less time in all");
  }
}

/// Counters and profiles come with the time of a launch. Where that alone moved a total, the total
/// needs no second explanation from less evidence, and the whole program's takes that one over.
void explain_once(const TracedKernel& kernel, Row* whole) {
  if (kernel.count_differs() || kernel.total->verdict != kernel.time->verdict) return;
  kernel.total->why = {};
  const auto& own = kernel.time->why.diagnosis;
  if (whole == nullptr || whole->verdict != kernel.time->verdict || own.cause.empty()) return;
  auto& why = whole->why;
  if (why.diagnosis.kernel != own.kernel) return;
  why.diagnosis = {own.cause, own.kernel, own.finding, own.others, why.diagnosis.parts};
}

/// In a single run, a few calls that a neighbour slowed can move a total far. So unless a kernel's
/// time has a verdict, a total's verdict must also hold without the slow calls. Gives the program's
/// total as it should be judged.
BothSides discount_slow_calls(const std::vector<TracedKernel>& kernels, BothSides program,
                              Row* whole) {
  const auto confirm = [&](Row* total, BothSides typical) {
    const double along =
        total->verdict == Verdict::regressed ? typical.change() : -typical.change();
    if (!is_change(total->verdict) || along > total->threshold) return;
    total->verdict = Verdict::inconclusive;
    total->why = {};
    total->note = "it comes from a few slow calls, which in one run may be a neighbour's";
  };
  bool discounted = false;
  for (const auto& kernel : kernels) {
    if (!kernel.ran_once || is_change(kernel.time->verdict)) continue;
    const auto typical = kernel.typical_total();
    program.base += typical.base - *kernel.total->base;
    program.head += typical.head - *kernel.total->head;
    confirm(kernel.total, typical);
    discounted = true;
  }
  if (discounted && whole != nullptr) confirm(whole, program);
  return program;
}

void relate_program(const std::string& suite, BothSides program, const std::vector<Match>& matches,
                    Comparison& comparison) {
  const auto kernels = traced_kernels(matches, suite, comparison.rows);
  const auto found = std::ranges::find(comparison.rows, CaseId{suite, kAllGpuWork}, &Row::id);
  auto* whole = found == comparison.rows.end() ? nullptr : &*found;
  program = discount_slow_calls(kernels, program, whole);
  const bool set_time = runs_for_a_set_time(kernels, program);
  const auto* more = set_time ? launched_more(kernels, whole) : nullptr;
  for (const auto& kernel : kernels) {
    relate(kernel, program, set_time);
    explain_once(kernel, whole);
  }
  if (!set_time) return;
  if (more != nullptr) {
    more->count->gap = Gap::set_time;
    more->count->note += "; but head may launch it more often in each iteration";
  }
  comparison.warnings.push_back(
      {warn::kSetTime,
       fmt::format(
           "{} seems to run for a set time, so its counts and totals mean nothing, and only "
           "the time of a launch is judged. An NVTX range would judge a whole iteration.",
           suite.empty() ? "the program" : suite)});
  for (auto& row : comparison.rows) {
    if (row.id.suite != suite) continue;
    if (row.metric == kTotalMetric && row.verdict == Verdict::added) row.gap = Gap::set_time;
    if (row.id.name == kAllGpuWork) withdraw(row, kSetTimeReason);
  }
}

}  // namespace

bool is_traced_sum(const Result& result) {
  return (result.metric == kCountMetric || result.metric == kTotalMetric) &&
         result.timer == Timer::cupti && result.id.params.empty();
}

void relate_traced_metrics(const std::vector<Match>& matches, Comparison& comparison) {
  std::map<std::string, BothSides> programs;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto& row = comparison.rows[i];
    const auto* result = matches[i].head != nullptr ? matches[i].head : matches[i].base;
    if (row.metric != kTotalMetric || row.id.name == kAllGpuWork || !is_traced_sum(*result))
      continue;
    // Two single programs are one suite, and a removed kernel's row has base's name for it.
    auto& program =
        programs[row.head || programs.size() != 1 ? row.id.suite : programs.begin()->first];
    program.base += row.base.value_or(0);
    program.head += row.head.value_or(0);
  }
  for (const auto& [suite, program] : programs) {
    if (program.base > 0) relate_program(suite, program, matches, comparison);
  }
}

}  // namespace warpwatch::compare
