#include "analysis/compare/coverage.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/model/metrics.hpp"
#include "core/model/strings.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/text/short_names.hpp"
#include "core/text/table.hpp"

namespace warpwatch::compare {
namespace {

struct GapText {
  const char* brief;  ///< A format, which gets "3 cases".
  const char* advice;
};

constexpr const char* kAckAdvice = "If that is meant, an ack accepts it.";

GapText text_of(Gap gap) {
  switch (gap) {
    case Gap::no_gpu:
      return {"no GPU for {}", "`warpwatch doctor` says what is missing."};
    case Gap::other_hardware:
      return {"different hardware", "If that is meant, give --across-hardware."};
    case Gap::budget:
      return {"the budget ran out for {}", "Raise --budget, or select fewer cases."};
    case Gap::interrupted:
      return {"interrupted before {} had a verdict", ""};
    case Gap::skipped_in_head:
      return {"only head skips {}", kAckAdvice};
    case Gap::program_gone:
      return {"head lacks the program of {}", kAckAdvice};
    case Gap::other_unit:
      return {"the unit or direction differs in {}", kAckAdvice};
    case Gap::other_method:
      return {"the method of timing differs in {}", kAckAdvice};
    case Gap::set_time:
      return {"a run of set time may hide more work in {}", kAckAdvice};
    case Gap::unsure_baseline:
      return {"the machine's speed may have changed for {}",
              "Give the base as a revision, so that both sides are measured in turns."};
    case Gap::failed:
    case Gap::none:
      break;
  }
  return {"{} failed", ""};
}

/// The warnings which mean that results are missing from a run, and how a headline says so.
constexpr std::array<std::pair<OwnWarning, const char*>, 8> kLosses{{
    {warn::kNoMatch, "a filter matches no case"},
    {warn::kMissingShard, "a shard is missing"},
    {warn::kDamaged, "a file is damaged"},
    {warn::kInterrupted, "measuring was interrupted"},
    {warn::kProgramFailed, "the traced program failed"},
    {warn::kNotRecorded, "part of the program was not traced"},
    {warn::kDropped, "trace records were dropped"},
    {warn::kUnfinished, "the end of a trace may be missing"},
}};

/// The gap that a result leaves through no choice of the benchmark's.
Gap gap_by_cause(const Result* result) {
  if (result == nullptr || result->status == Status::ok) return Gap::none;
  if (result->cause == Cause::no_gpu) return Gap::no_gpu;
  if (result->cause == Cause::budget) return Gap::budget;
  return result->cause == Cause::interrupted ? Gap::interrupted : Gap::none;
}

/// The gap of a row in which a side has no value.
Gap gap_of_unmeasured(const Match& match, const Row& row) {
  for (const auto* result : {match.head, match.base}) {
    if (const auto gap = gap_by_cause(result); gap != Gap::none) return gap;
  }
  if (row.verdict == Verdict::failed) return row.broke ? Gap::none : Gap::failed;
  return row.verdict == Verdict::skipped && is_ok(match.base) ? Gap::skipped_in_head : Gap::none;
}

/// In a pool of hosts with one GPU model, the processor still decides a time on the host.
bool ran_on_other_hardware(const Run& base, const Run& head, const Row& row) {
  if (hardware_differs(base.machine, head.machine)) return true;
  const bool moved = is_change(row.verdict);
  const bool on_host = is_beside_time(row.metric) ? moved : row.timer == Timer::host;
  return on_host && processors_differ(base.machine, head.machine);
}

/// Whether the time ran out before the row's first look, and left it undecided.
bool lacks_pairs(const StoppingRule& stopping, const Row& row) {
  if (!stopping.cut_at || stopping.looks.empty()) return false;
  if (row.basis == Basis::threshold) return true;
  const bool too_few = row.launches < stopping.looks.front() || row.processes < kFewestProcesses;
  return row.verdict == Verdict::inconclusive && too_few &&
         (row.suspect || !is_beside_time(row.metric));
}

/// The base is the better of two levels that the machine may have, so any other verdict stands.
void doubt_regression(Row& row) {
  const auto doubt = std::ranges::find_if(
      row.warnings, [](const Warning& warning) { return warning.kind == warn::kUnsureBaseline; });
  if (row.verdict == Verdict::regressed) {
    row.verdict = Verdict::inconclusive;
    row.gap = Gap::unsure_baseline;
    row.note = doubt->text;
  }
  row.warnings.erase(doubt);
}

/// Says so if a suite has two values for some case, and a direction for none.
std::optional<Shortfall> nothing_judged(const std::vector<Row>& rows) {
  std::set<std::string> judged;
  for (const auto& row : rows) {
    if (row.basis != Basis::none) judged.insert(row.id.suite);
  }
  const auto found = std::ranges::find_if(
      rows, [&](const Row& row) { return row.base && row.head && !judged.contains(row.id.suite); });
  if (found == rows.end()) return std::nullopt;
  const auto where = judged.empty() ? "" : " in " + text::shorten(found->id.suite, 60);
  return Shortfall{
      "nothing was judged" + where,
      fmt::format("No value{} has a direction that is known to be better; give --unit or --better.",
                  where)};
}

std::set<std::string> suites_in_head(const Run& head, const std::vector<Match>& matches) {
  std::set<std::string> suites;
  for (const auto& result : head.results) suites.insert(result.id.suite);
  // Two single programs are one suite, under two names.
  for (const auto& match : matches) {
    if (match.base != nullptr && match.head != nullptr) suites.insert(match.base->id.suite);
  }
  return suites;
}

Shortfall shortfall_of(Gap gap, const std::vector<const Row*>& rows) {
  std::set<CaseId> cases;
  for (const auto* row : rows) cases.insert(row->id);
  const auto [brief, advice] = text_of(gap);
  Shortfall shortfall{fmt::format(fmt::runtime(brief), counted(cases.size(), "case"))};
  if (gap == Gap::other_hardware) {
    shortfall.detail = fmt::format("The sides ran on different hardware. {}", advice);
  } else if (*advice != '\0') {
    const auto& first = *rows.front();
    const auto id_of = [](const Row* row) { return to_string(row->id); };
    const auto name = text::ShortNames::of(rows, id_of, 120);
    const bool has_reason = first.basis == Basis::none && !first.note.empty();
    shortfall.detail = fmt::format(
        "Incomplete: {}{} {}{}. {}", shortfall.brief, cases.size() > 1 ? ", such as" : ",",
        name(id_of(&first)), has_reason ? " (" + text::shorten(first.note, 300) + ')' : "", advice);
  }
  return shortfall;
}

}  // namespace

bool Row::has_acceptable_gap() const { return text_of(gap).advice == kAckAdvice; }

void mark_gaps(const Run& base, const Run& head, const std::vector<Match>& matches,
               const Options& options, std::span<Row> rows) {
  const auto stopping =
      base.pairing == head.pairing && head.judging ? head.judging->stopping : StoppingRule{};
  const auto suites = suites_in_head(head, matches);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& match = matches[i];
    auto& row = rows[i];
    if (row.gap != Gap::none) continue;
    if (match.head == nullptr) {
      // One shard cannot tell, since the program's other cases may have gone to other shards.
      if (options.shards == 1 && !suites.contains(row.id.suite)) row.gap = Gap::program_gone;
    } else if (!is_ok(match.base) || !is_ok(match.head)) {
      row.gap = gap_of_unmeasured(match, row);
    } else if (row.basis == Basis::none || row.basis == Basis::exact) {
      continue;
    } else if (!options.across_hardware && ran_on_other_hardware(base, head, row)) {
      row.gap = Gap::other_hardware;
    } else if (methods_differ(*match.base, *match.head)) {
      row.gap = Gap::other_method;
    } else if (auto change = change_of_method(base, head, match); !change.empty()) {
      row.gap = Gap::other_method;
      row.verdict = Verdict::inconclusive;
      row.note = std::move(change);
    } else if (has_warning(match.base->warnings, warn::kUnsureBaseline)) {
      doubt_regression(row);
    } else if (lacks_pairs(stopping, row)) {
      row.gap = has_warning(head.warnings, warn::kInterrupted) ? Gap::interrupted : Gap::budget;
    }
  }
}

std::vector<Shortfall> shortfalls(const Comparison& comparison) {
  std::map<Gap, std::vector<const Row*>> open;
  for (const auto& row : comparison.rows) {
    const bool accepted = row.has_acceptable_gap() && !row.acknowledged.empty();
    if (row.gap != Gap::none && !accepted) open[row.gap].push_back(&row);
  }
  std::vector<Shortfall> all;
  all.reserve(open.size());
  for (const auto& [gap, rows] : open) all.push_back(shortfall_of(gap, rows));
  for (const auto& [kind, brief] : kLosses) {
    const auto in_row = [&](const Row& row) { return has_warning(row.warnings, kind); };
    if (has_warning(comparison.warnings, kind) || std::ranges::any_of(comparison.rows, in_row)) {
      all.push_back({brief});
    }
  }
  if (auto shortfall = nothing_judged(comparison.rows)) all.push_back(*std::move(shortfall));
  return all;
}

}  // namespace warpwatch::compare
