#include "analysis/compare/comparison.hpp"

#include <algorithm>
#include <map>

#include "analysis/compare/call_costs.hpp"
#include "analysis/compare/coverage.hpp"
#include "analysis/compare/like_devices.hpp"
#include "analysis/compare/matching.hpp"
#include "analysis/compare/rounding.hpp"
#include "analysis/compare/traced.hpp"
#include "analysis/compare/verdict.hpp"

namespace warpwatch::compare {
namespace {

void require_common_case(const Run& base, const Run& head, const std::vector<Match>& matches) {
  if (std::ranges::any_of(matches, [](const Match& m) { return m.base && m.head; })) return;
  const auto example = [](const Run& run) {
    if (run.results.empty()) return std::string("no results");
    const auto& first = run.results.front();
    return fmt::format(
        "the {} of {}{}", first.metric, to_string(first.id),
        run.results.size() > 1 ? fmt::format(" and {} more", run.results.size() - 1) : "");
  };
  throw Error("the two sides have no case in common: base has {}, and head has {}", example(base),
              example(head));
}

/// Says why two results' values cannot be set against each other. Empty if they can.
std::string conflict_between(const Result& base, const Result& head) {
  if (base.unit != head.unit) {
    return fmt::format(
        R"(head's unit "{}" cannot be compared with base's "{}"{})", head.unit, base.unit,
        base.unit.empty() || head.unit.empty() ? "; give the missing one with --unit" : "");
  }
  if (base.better == Better::none || head.better == Better::none || head.better == base.better) {
    return "";
  }
  return fmt::format("{} is better in base, but {} in head", name_of(base.better),
                     name_of(head.better));
}

/// Fills in all that needs no statistics. Unless both sides are ok, that includes the verdict.
Row row_of(const Match& match) {
  const auto& [base, head] = match;
  const auto& measured = is_ok(head) || base == nullptr ? *head : *base;
  // Of a module that failed and one of its cases, the case has the longer name.
  const bool by_base =
      head == nullptr || (base != nullptr && base->id.name.size() > head->id.name.size());
  Row row{(by_base ? base : head)->id, measured.metric, measured.unit, measured.timer,
          measured.cache};
  row.is_new = base == nullptr;
  if (is_ok(base)) row.base = base->value;
  if (is_ok(head)) row.head = head->value;
  for (const auto* side : {base, head}) {
    if (side == nullptr) continue;
    for (const auto& warning : side->warnings) {
      if (!has_warning(row.warnings, warning.kind)) row.warnings.push_back(warning);
    }
  }
  if (head == nullptr) {
    row.verdict = Verdict::removed;
  } else if (head->status != Status::ok) {
    row.verdict = head->status == Status::failed ? Verdict::failed : Verdict::skipped;
    row.broke = row.verdict == Verdict::failed && is_ok(base) && head->cause != Cause::no_gpu;
    const bool as_before = base != nullptr && base->status == head->status;
    row.note = fmt::format("{}: {}", as_before ? "on both sides" : "in head", head->reason);
  } else if (base == nullptr) {
    row.verdict = Verdict::added;
  } else if (base->status != Status::ok) {
    row.verdict = base->status == Status::failed ? Verdict::added : Verdict::skipped;
    row.note = fmt::format("{} in base: {}", name_of(base->status), base->reason);
  }
  return row;
}

void refuse(Row& row, Gap gap, std::string why) {
  row.verdict = Verdict::failed;
  row.gap = gap;
  row.note = std::move(why);
  row.base.reset();  // It may not be in the row's unit.
}

/// Gives nothing for a row that statistics cannot judge, and then says why in the row.
std::optional<Test> test_for(const Match& match, const Design& design, double least, Likeness work,
                             Row& row) {
  if (!is_ok(match.base) || !is_ok(match.head)) return std::nullopt;
  if (auto conflict = conflict_between(*match.base, *match.head); !conflict.empty()) {
    refuse(row, Gap::other_unit, std::move(conflict));
    return std::nullopt;
  }
  if (match.base->better == Better::none && match.head->better == Better::none &&
      !is_traced_sum(*match.head)) {
    if (*row.base != 0) row.change = *row.head / *row.base - 1;
    row.undirected = true;
    row.note = "not judged, since neither direction is known to be better (see --better)";
    return std::nullopt;
  }
  try {
    return Test(match, design, least, work);
  } catch (const Error& error) {
    refuse(row, Gap::failed, error.what());
    return std::nullopt;
  }
}

/// By head's id, for each case that has the work of its `time`.
std::map<CaseId, Likeness> likenesses(const std::vector<Match>& matches) {
  std::map<CaseId, Likeness> all;
  const auto has_work = [](const Result* result) {
    return is_ok(result) && !result->launches.empty() && result->launches[0].work;
  };
  for (const auto& [base, head] : matches) {
    if (has_work(base) && has_work(head)) all[head->id] = likeness_of(*base, *head);
  }
  return all;
}

Origin origin_of(const Run& run) { return {"", run.commit, run.dirty, run.machine.name}; }

}  // namespace

bool Row::is_regression() const {
  return verdict == Verdict::regressed && gap != Gap::other_hardware && gap != Gap::other_method;
}

bool Row::awaits_ack() const {
  return acknowledged.empty() && (is_regression() || has_acceptable_gap());
}

std::size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(shown(), verdict, &Row::verdict);
}

std::vector<const Row*> Comparison::shown() const {
  std::vector<const Row*> some;
  for (const auto& row : rows) {
    if (!row.quiet) some.push_back(&row);
  }
  return some;
}

bool Comparison::has_open_regression() const {
  return std::ranges::any_of(
      rows, [](const Row& row) { return row.is_regression() && row.acknowledged.empty(); });
}

bool Comparison::awaits_ack() const { return std::ranges::any_of(rows, &Row::awaits_ack); }

Exit Comparison::exit() const {
  if (has_open_regression() || std::ranges::any_of(rows, &Row::broke)) return Exit::regression;
  if (std::ranges::none_of(rows, [](const Row& row) { return row.base && row.head; })) {
    return Exit::unusable;
  }
  return shortfalls(*this).empty() ? Exit::ok : Exit::some_failed;
}

Comparison compare(const Run& base, const Run& head, const Options& options) {
  if (const auto one = on_one_device(base, head)) return compare(*one, head, options);
  if (const auto one = on_one_device(head, base)) return compare(base, *one, options);
  auto matches = match_results(base, head);
  drop_mean_times(matches);
  require_common_case(base, head, matches);
  Comparison comparison{origin_of(base), origin_of(head), mismatches(base, head, matches)};
  for (const auto* run : {&base, &head}) {
    for (const auto& warning : run->warnings) {
      if (std::ranges::count(comparison.warnings, warning) == 0)
        comparison.warnings.push_back(warning);
    }
  }
  const bool in_turns = !base.pairing.empty() && base.pairing == head.pairing;
  const Design design{options.thresholds, in_turns,
                      in_turns && head.judging ? head.judging->stopping : StoppingRule{}};

  std::vector<std::pair<Test, Row*>> tests;
  tests.reserve(matches.size());
  comparison.rows.reserve(matches.size());
  std::size_t family = 0;
  const auto least = least_changes(matches);
  auto work = in_turns ? likenesses(matches) : std::map<CaseId, Likeness>();
  for (std::size_t i = 0; i < matches.size(); ++i) {
    auto& row = comparison.rows.emplace_back(row_of(matches[i]));
    if (auto test = test_for(matches[i], design, least[i], work[row.id], row)) {
      family += test->shares_error_rate() ? 1 : 0;
      tests.emplace_back(*std::move(test), &row);
    }
  }
  family = options.family.value_or(family);
  for (const auto& [test, row] : tests) {
    // A test outside the family counts itself in, so that its row gives the true detectable change.
    test.judge(family * options.shards + (test.shares_error_rate() ? 0 : 1), *row);
    respect_rounding(matches[row - comparison.rows.data()], *row);
  }
  explain_costs(matches, comparison.rows);
  relate_traced_metrics(matches, comparison);
  mark_gaps(base, head, matches, options, comparison.rows);
  mark_quiet_rows(comparison.rows);
  return comparison;
}

}  // namespace warpwatch::compare
