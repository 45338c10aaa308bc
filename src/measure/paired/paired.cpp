#include "measure/paired/paired.hpp"

#include <algorithm>
#include <list>

#include "core/model/metrics.hpp"
#include "core/model/warning_kinds.hpp"
#include "measure/conductor/catalog.hpp"
#include "measure/conductor/result_checks.hpp"
#include "measure/conductor/result_pool.hpp"
#include "measure/paired/listing.hpp"

namespace warpwatch::paired {
namespace {

/// By default a comparison may take twice as long as its first four pairs of processes, beside its
/// listing, or these seconds if that is more.
constexpr double kShortestBudget = 15;
/// Cases that are settled by their work get up to four pairs of processes even so, as far as those
/// fit in these seconds, or in as long as listing the cases took. After that, a case that is likely
/// to be unchanged gets no more processes than it has.
constexpr double kSpareSeconds = 3;

class PairedRun {
 public:
  PairedRun(conductor::Session& session, const conductor::Suites& base,
            const conductor::Suites& head, const Plan& plan)
      : session_(session), plan_(plan), suites_{&base, &head}, judging_{plan.thresholds} {
    cases_ = list_sides(session, suites_, plan.turns == Turns::rounds && plan.by_launches.empty());
    listed_ = session.elapsed();
    auto all = cases_[0];
    all.insert(all.end(), cases_[1].begin(), cases_[1].end());
    conductor::require_impls(session.settings, all);
    const auto matched = match_suites(base, head);
    const double listing = (listed_ - began_) / static_cast<double>(matched.size());
    for (const auto& suites : matched) {
      const bool by_launches =
          suites[1] != nullptr && plan.by_launches.contains(suites[1]->cases()[0].suite);
      for (auto* suite : suites) {
        auto* const worker = dynamic_cast<conductor::WorkerSuite*>(suite);
        if (worker != nullptr && plan.by_work) worker->ask_for_work();
      }
      auto& suite_pair = suite_pairs_.emplace_back(
          session, suites, by_launches ? Turns::launches : plan.turns, listing);
      for (auto& case_pair : suite_pair.case_pairs) case_pairs_.push_back(&case_pair);
    }
    if (!have_something_in_common(case_pairs_)) {
      throw Error("the two sides have no case in common: base begins with {}, and head with {}",
                  to_string(cases_[0][0]), to_string(cases_[1][0]));
    }
    if (!plan.pairs) judging_.stopping = {{kLooks.begin(), kLooks.end()}, kShareOfLook};
  }

  Outcome run() {
    bool interrupted = false;
    try {
      measure_pairs();
    } catch (const os::Interrupted&) {
      interrupted = true;
    }
    auto& cut_at = judging_.stopping.cut_at;
    for (const auto* case_pair : case_pairs_) {
      if (plan_.pairs || case_pair->need == Need::nothing) continue;
      cut_at = std::min(cut_at.value_or(case_pair->pairs), case_pair->pairs);
    }
    auto outcome = runs(interrupted ? Cause::interrupted : Cause::budget);
    outcome.interrupted = interrupted;
    if (interrupted) {
      outcome.head.warnings.push_back(
          {warn::kInterrupted,
           "the comparison was cut short, so cases have fewer pairs, or none."});
    }
    return outcome;
  }

 private:
  void measure_pairs() {
    const auto& budget = session_.settings.budget;
    spare_until_ = listed_ + std::max(kSpareSeconds, listed_ - began_);
    double longest = 0;
    while (process_ < plan_.pairs.value_or(kLooks[0])) {
      const double before = session_.elapsed();
      const bool spare = before + longest < std::min(spare_until_, budget.value_or(os::kForever));
      if (!measure_pair(spare ? Whom::all : Whom::open, budget.value_or(os::kForever))) return;
      longest = std::max(longest, session_.elapsed() - before);
    }
    if (plan_.pairs) return;
    const double allowed =
        std::max(kShortestBudget, listed_ - began_ + 2 * (session_.elapsed() - listed_));
    double deadline = budget.value_or(began_ + allowed);
    // Suspects go first, for up to half as long as the others have. Unless the user has set a
    // limit, that time is extra, and suspects may go on until twice the allowed time.
    double for_suspects = (deadline - session_.elapsed()) / 2;
    for (bool going = true; going;) {
      const double before = session_.elapsed();
      const bool pursued = for_suspects > 0 && measure_pair(Whom::suspects, deadline);
      const double spent = pursued ? session_.elapsed() - before : 0;
      for_suspects -= spent;
      if (!budget) deadline += spent;
      going = pursued || measure_pair(Whom::open, deadline);
    }
    while (!budget && measure_pair(Whom::suspects, began_ + 2 * allowed)) {
    }
  }

  enum class Whom { all, open, suspects };

  [[nodiscard]] bool has_room(const CasePair& case_pair) const {
    const int most = case_pair.suspect ? plan_.most_suspect_pairs : plan_.most_pairs;
    return !case_pair.stopped && (plan_.pairs || case_pair.pairs < most);
  }

  /// Starts one more pair of processes for each suite. False if no case wants it, or time ran out.
  bool measure_pair(Whom whom, double deadline) {
    for (auto* case_pair : case_pairs_) {
      const bool given_up = case_pair->likely_unchanged && session_.elapsed() > spare_until_;
      const bool is_open = case_pair->need != Need::nothing && !given_up;
      case_pair->wanted =
          has_room(*case_pair) && (whom == Whom::suspects ? case_pair->suspect
                                   : whom == Whom::open   ? is_open
                                                          : is_open || case_pair->same_work);
    }
    if (std::ranges::none_of(case_pairs_, &CasePair::wanted)) return false;
    std::optional<int> repeats;
    if (plan_.pairs) repeats = plan_.repeats;
    // One suite's repeats must not take the time of the next one's first look.
    if (!plan_.pairs && process_ == 0 && deadline != os::kForever && suite_pairs_.size() > 1)
      repeats = 1;
    const SuitePair::Judge judge{[this](CasePair& case_pair, Both<std::vector<Result>> results) {
                                   keep(case_pair, std::move(results));
                                 },
                                 [this] { look(); }, repeats};
    bool complete = true;
    for (auto& suite_pair : suite_pairs_) {
      complete &= suite_pair.measure_pair(process_, deadline, judge);
    }
    ++process_;
    return complete;
  }

  void keep(CasePair& case_pair, Both<std::vector<Result>> results) {
    if (case_pair.pairs == 0) family_ += std::ranges::count(results[1], false, &Result::exact);
    for (const auto side : {0, 1}) pools_[side].add(std::move(results[side]), case_pair.pairs);
    ++case_pair.pairs;
    const auto& [base, head] = case_pair.ids;
    case_pair.stopped = !base || !head || pools_[0].stopped(*base) || pools_[1].stopped(*head);
    if (case_pair.stopped) {
      case_pair.need = Need::nothing;
    } else if (!plan_.pairs) {
      due_.push_back(&case_pair);
    }
  }

  /// Finds what each case needs that has had a pair since the last time.
  void look() {
    if (due_.empty()) return;
    auto both = new_runs();
    std::map<CaseId, CasePair*> by_id;
    for (auto* case_pair : std::exchange(due_, {})) {
      case_pair->need = Need::nothing;
      case_pair->suspect = false;
      case_pair->likely_unchanged = true;
      by_id[case_pair->id()] = case_pair;
      for (const auto side : {0, 1}) {
        for (auto result : pools_[side].of(*case_pair->ids[side])) {
          result.id = case_pair->id();
          both[side].results.push_back(std::move(result));
        }
      }
    }
    auto options = plan_.judging();
    // Cases that the first pair has yet to reach may add two tests each.
    options.family = family_ + 2 * std::ranges::count(case_pairs_, 0, &CasePair::pairs);
    for (const auto& row : compare::compare(both[0], both[1], options).rows) {
      auto& case_pair = *by_id.at(row.id);
      const auto need = std::max(need_of(row), need_of_parents(row, case_pair));
      case_pair.need = std::max(case_pair.need, need);
      case_pair.suspect |= need != Need::nothing && is_suspect(row);
      case_pair.same_work = row.work == Likeness::same;
      case_pair.likely_unchanged &= need == Need::nothing || is_likely_unchanged(row);
      case_pair.wanted = has_room(case_pair);
    }
  }

  /// A change that may be an offset of the parents needs as many processes again from others.
  Need need_of_parents(const compare::Row& row, CasePair& case_pair) {
    if (row.metric == kHostTime && !session_.wants_second_parents) {
      case_pair.of_first_parents = row.processes;
    }
    if (!needs_second_parents(row)) return Need::nothing;
    session_.wants_second_parents = true;
    return row.processes < 2 * case_pair.of_first_parents ? Need::process : Need::nothing;
  }

  [[nodiscard]] Both<Run> new_runs() const {
    Both<Run> both;
    for (const auto side : {0, 1}) {
      both[side] = session_.new_run(gpu_of(*suites_[side]));
      both[side].pairing = pairing_;
      both[side].judging = judging_;
    }
    return both;
  }

  /// Gives the runs so far. A case with no launch yet is skipped for the reason given.
  [[nodiscard]] Outcome runs(Cause unreached) const {
    const auto* reason = unreached == Cause::budget ? "the budget ran out before it was reached"
                                                    : "interrupted before it was reached";
    auto both = new_runs();
    for (const auto side : {0, 1}) {
      auto& run = both[side];
      for (const auto& id : cases_[side]) {
        const auto& results = pools_[side].of(id);
        run.results.insert(run.results.end(), results.begin(), results.end());
        if (results.empty())
          run.results.push_back(
              {.id = id, .status = Status::skipped, .reason = reason, .cause = unreached});
      }
    }
    note_fallbacks(both[1]);
    note_edited_benchmarks(both[1]);
    return {std::move(both[0]), std::move(both[1])};
  }

  /// Warns of each measured case whose sides could not take turns in the usual way.
  void note_fallbacks(Run& head) const {
    std::map<CaseId, std::vector<Warning>> warnings;
    for (const auto& suite_pair : suite_pairs_) {
      for (const auto& case_pair : suite_pair.case_pairs) {
        auto& own = warnings[case_pair.id()];
        const auto& failure = case_pair.failure_together;
        if (case_pair.ids[0] && (failure || suite_pair.by_launches())) {
          const auto reason =
              failure ? fmt::format(", since two workers could not use the GPU at once ({})",
                                    failure->substr(0, failure->find('\n')))
                      : "";
          own.push_back({warn::kWholeLaunches,
                         fmt::format("the sides took turns by whole launches{}.", reason)});
        }
        if (case_pair.failure_again)
          own.push_back(conductor::failed_repeat_warning(*case_pair.failure_again));
      }
    }
    for (auto& result : head.results) {
      if (result.status != Status::ok) continue;
      std::ranges::copy(warnings[result.id], std::back_inserter(result.warnings));
    }
  }

  void note_edited_benchmarks(Run& head) const {
    std::set<CaseId> edited;
    for (const auto* case_pair : case_pairs_) {
      const auto& [before, after] = case_pair->versions;
      if (!before.empty() && !after.empty() && before != after) edited.insert(case_pair->id());
    }
    for (auto& result : head.results) {
      if (!edited.contains(result.id)) continue;
      result.warnings.push_back(
          {warn::kEditedBenchmark,
           "the benchmark's own source differs between the sides, so a change "
           "may come from that, not from the code that it measures."});
    }
  }

  conductor::Session& session_;
  const Plan& plan_;
  Both<const conductor::Suites*> suites_;
  Judging judging_;
  double began_ = session_.elapsed();
  double listed_ = 0;
  double spare_until_ = 0;
  std::string pairing_ = random_id();
  Both<std::vector<CaseId>> cases_;
  std::list<SuitePair> suite_pairs_;
  std::vector<CasePair*> case_pairs_;  ///< Those of all the suites.
  Both<conductor::ResultPool> pools_;
  std::vector<CasePair*> due_;  ///< Those that have had a pair since the last look.
  std::size_t family_ = 0;      ///< No more tests than this share the error rate.
  int process_ = 0;             ///< The number of the pair of processes that is under way.
};

}  // namespace

compare::Comparison Outcome::judge() const {
  return compare::compare(base, head, {head.judging->thresholds});
}

Outcome measure(conductor::Session& session, const conductor::Suites& base,
                const conductor::Suites& head, const Plan& plan) {
  return PairedRun(session, base, head, plan).run();
}

}  // namespace warpwatch::paired
