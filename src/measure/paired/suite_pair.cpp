#include "measure/paired/suite_pair.hpp"

#include <algorithm>
#include <future>
#include <random>

#include "core/text/log.hpp"
#include "measure/conductor/result_pool.hpp"
#include "measure/paired/turns.hpp"

namespace warpwatch::paired {
namespace {

/// Gives the reason of a side that may have stopped only because the other was alive. Libraries
/// report a lack of memory in many ways, so that is any failure, and any skip on just one side.
std::optional<std::string> failure_in(const Both<std::vector<Result>>& results) {
  const auto has = [&](std::size_t side, Status status) {
    return !results[side].empty() && results[side][0].status == status;
  };
  for (const std::size_t side : {1, 0}) {
    if (has(side, Status::failed) || (has(side, Status::skipped) && has(1 - side, Status::ok))) {
      return results[side][0].reason;
    }
  }
  return std::nullopt;
}

/// Imposes on each side the fallbacks that the other made, and says whether there were any.
bool equalize_methods(const Both<conductor::WorkerSuite*>& workers, const CasePair& case_pair,
                      const Both<std::vector<Result>>& results) {
  for (const std::size_t side : {0, 1}) {
    const bool measured = !results[side].empty() && results[side][0].status == Status::ok;
    if (workers[side] == nullptr || !measured) return false;
  }
  const Both<protocol::Method> methods{workers[0]->method(*case_pair.ids[0]),
                                       workers[1]->method(*case_pair.ids[1])};
  bool any = false;
  for (const std::size_t side : {0, 1}) {
    const auto fair = fair_method(methods[side], methods[1 - side]);
    if (fair == methods[side]) continue;
    workers[side]->force_method(*case_pair.ids[side], fair);
    any = true;
  }
  return any;
}

}  // namespace

SuitePair::SuitePair(conductor::Session& session, Both<conductor::Suite*> suites, Turns turns,
                     double listing)
    : session_(session),
      suites_(suites),
      by_launches_(turns == Turns::launches),
      listing_(listing) {
  std::map<CaseId, std::size_t> places;
  for (const std::size_t side : {1, 0}) {
    workers_[side] = dynamic_cast<conductor::WorkerSuite*>(suites[side]);
    by_launches_ |= workers_[side] == nullptr;
    if (suites[side] == nullptr) continue;
    divisible_ &= suites[side]->is_divisible();
    for (const auto& id : suites[side]->cases()) {
      const auto [place, fresh] = places.try_emplace({"", id.name, id.params}, case_pairs.size());
      auto& case_pair = fresh ? case_pairs.emplace_back() : case_pairs[place->second];
      case_pair.ids[side] = id;
      if (workers_[side] != nullptr) case_pair.versions[side] = workers_[side]->version(id);
    }
  }
}

bool SuitePair::repeats(const CasePair& case_pair) const {
  const auto& [base, head] = case_pair.ids;
  return !by_launches_ && !case_pair.failure_together && !case_pair.failure_again && base && head &&
         workers_[0]->repeats(*base) && workers_[1]->repeats(*head);
}

/// What a case inherits from the one before it then varies, and so shows in its interval.
void SuitePair::shuffle(CasePairs& cases) {
  std::ranges::shuffle(cases, random_);
  std::ranges::stable_sort(cases, std::greater(), [](const CasePair* one) {
    return std::tuple(one->suspect, one->need != Need::nothing, !one->same_work);
  });
}

bool SuitePair::measure_pair(int pair, double deadline, const Judge& judge) {
  pair_ = pair;
  order_ = pair % 2 == 0 ? Both<std::size_t>{0, 1} : Both<std::size_t>{1, 0};
  deadline_ = deadline;
  const bool ordered = std::ranges::any_of(
      workers_, [](const auto* suite) { return suite != nullptr && suite->is_ordered(); });
  CasePairs wanted;
  for (auto& case_pair : case_pairs) {
    if (case_pair.wanted) wanted.push_back(&case_pair);
  }
  if (pair > 0 && !ordered) shuffle(wanted);
  CasePairs together;
  CasePairs alone;
  for (auto* case_pair : wanted) {
    (by_launches_ || case_pair->failure_together ? alone : together).push_back(case_pair);
  }
  const bool complete =
      measure_by_rounds(together, judge) && measure_by_launches(alone, judge.deliver);
  judge.look();
  return complete;
}

Both<std::optional<protocol::CaseEnded>> SuitePair::start_workers() {
  const auto start = [&](std::size_t side) -> std::optional<protocol::CaseEnded> {
    try {
      workers_[side]->start();
      return std::nullopt;
    } catch (const protocol::CaseEnded& why) {
      return why;
    }
  };
  for (const auto side : order_) workers_[side]->spawn();
  // Starting CUDA is most of what a launch costs, and nothing is being timed yet.
  auto second = std::async(std::launch::async, start, order_[1]);
  Both<std::optional<protocol::CaseEnded>> failures;
  failures[order_[0]] = start(order_[0]);
  failures[order_[1]] = second.get();
  return failures;
}

void SuitePair::end_workers() {
  if (workers_[0] == nullptr || workers_[1] == nullptr) return;
  auto other = std::async(std::launch::async, [&] { workers_[1]->end(); });
  workers_[0]->end();
  other.get();
}

bool SuitePair::measure_by_rounds(const CasePairs& wanted, const Judge& judge) {
  if (wanted.empty()) return true;
  const double began = session_.elapsed();
  if (began >= deadline_) return false;
  const auto unstarted = start_workers();
  const double starting = session_.elapsed() - began;
  CasePairs failed;
  std::size_t done = 0;
  for (; done < wanted.size() && session_.elapsed() < deadline_; ++done) {
    auto& case_pair = *wanted[done];
    Both<std::vector<Result>> results;
    if (unstarted[0] || unstarted[1]) {
      case_pair.failure_together = unstarted[unstarted[1] ? 1 : 0]->what();
    } else {
      log::show(
          {fmt::format("pair {}", pair_ + 1), done, wanted.size(), to_string(case_pair.id())});
      const double before = session_.elapsed();
      results = take_turns(workers_, case_pair.ids, order_);
      case_pair.seconds = session_.elapsed() - before;
      case_pair.failure_together = failure_in(results);
    }
    if (case_pair.failure_together) {
      failed.push_back(&case_pair);
    } else {
      deliver_turns(case_pair, std::move(results), judge);
    }
  }
  repeat(wanted, starting, judge);
  end_workers();
  // These are tried again even after the deadline, or a real failure would go unreported.
  launch_both(std::move(failed), judge.deliver);
  return done == wanted.size();
}

void SuitePair::deliver_turns(CasePair& case_pair, Both<std::vector<Result>> results,
                              const Judge& judge) const {
  if (repeats(case_pair)) {
    for (auto& side : results) conductor::mark_process(side, pair_);
  }
  judge.deliver(case_pair, std::move(results));
}

void SuitePair::repeat(CasePairs again, double starting, const Judge& judge) {
  auto order = order_;
  double deadline = deadline_;
  for (int done = 1; done < judge.repeats.value_or(conductor::kMostRepeats); ++done) {
    judge.look();
    std::erase_if(again, [&](const CasePair* one) {
      return !repeats(*one) || !one->wanted || one->need != Need::pair;
    });
    if (done == 1 && !judge.repeats) {
      // Beyond what a pair of these cases would cost in fresh processes, those are the better buy.
      double fresh = starting;
      for (const auto* one : again) fresh += one->seconds;
      deadline = std::min(deadline, session_.elapsed() + fresh);
    }
    shuffle(again);
    std::swap(order[0], order[1]);
    for (auto* case_pair : again) {
      if (session_.elapsed() >= deadline) return;
      auto results = take_turns(workers_, case_pair->ids, order);
      // A benchmark need not bear being set up twice. A fresh process will show a real failure.
      for (const std::size_t side : {0, 1}) {
        if (!results[side].empty() && results[side][0].status == Status::ok) continue;
        case_pair->failure_again =
            fmt::format("in {}: {}", side == 0 ? "base" : "head",
                        results[side].empty() ? "no result" : results[side][0].reason);
      }
      if (!case_pair->failure_again) deliver_turns(*case_pair, std::move(results), judge);
    }
  }
}

/// Says how many cases the next pair of launches should take, since it cannot be ended halfway.
std::size_t SuitePair::affordable(std::size_t wanted) const {
  const double left = deadline_ - session_.elapsed();
  if (deadline_ == os::kForever) return wanted;
  if (!divisible_) return !last_launches_ || last_launches_->seconds < left ? wanted : 0;
  if (left <= 0) return 0;
  if (!last_launches_) return 1;
  const auto cases = static_cast<double>(last_launches_->cases);
  // In the first pair, a few cases are all that tells what the others cost.
  const double trusted = pair_ == 0 ? 4 * cases : os::kForever;
  return static_cast<std::size_t>(
      std::min({static_cast<double>(wanted), trusted, cases * left / last_launches_->seconds}));
}

bool SuitePair::measure_by_launches(std::span<CasePair* const> wanted, const Deliver& deliver) {
  while (!wanted.empty()) {
    const auto count = affordable(wanted.size());
    if (count == 0) return false;
    // Listing its cases was the first launch of a suite that cannot be divided.
    const double began = session_.elapsed() - (divisible_ || last_launches_ ? 0 : listing_);
    launch_both({wanted.begin(), wanted.begin() + static_cast<std::ptrdiff_t>(count)}, deliver);
    last_launches_ = {count, session_.elapsed() - began};
    wanted = wanted.subspan(count);
  }
  return true;
}

std::vector<Both<std::vector<Result>>> SuitePair::launch_each(const CasePairs& wanted) {
  std::vector<Both<std::vector<Result>>> measured(wanted.size());
  for (const auto side : order_) {
    std::map<CaseId, std::size_t> places;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (const auto& id = wanted[i]->ids[side]) places[*id] = i;
    }
    if (places.empty()) continue;
    // The worker that listed the other side's cases may still be waiting, and hold memory.
    if (workers_[1 - side] != nullptr) workers_[1 - side]->end();
    suites_[side]->launch([&](const CaseId& id) { return places.contains(id); },
                          [&](std::vector<Result> results) {
                            if (results.empty()) return;
                            const auto place = places.at(results[0].id);
                            measured[place][side] = std::move(results);
                          });
  }
  return measured;
}

void SuitePair::launch_both(CasePairs wanted, const Deliver& deliver) {
  for (int attempt = 0; !wanted.empty(); ++attempt) {
    auto measured = launch_each(wanted);
    CasePairs uneven;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (attempt < kMostFallbacks && equalize_methods(workers_, *wanted[i], measured[i])) {
        uneven.push_back(wanted[i]);
      } else {
        deliver(*wanted[i], std::move(measured[i]));
      }
    }
    wanted = std::move(uneven);
  }
}

}  // namespace warpwatch::paired
