#pragma once

#include <array>
#include <span>

#include "measure/conductor/worker_suite.hpp"
#include "measure/paired/need.hpp"
#include "measure/paired/paired.hpp"

namespace warpwatch::paired {

/// One for base and one for head, in that order.
template <class T>
using Both = std::array<T, 2>;

/// One case, by each side's id for it. A side may lack it.
struct CasePair {
  Both<std::optional<CaseId>> ids;
  Both<std::string> versions;  ///< Of the benchmark's own source, where the workers say.
  int pairs = 0;               ///< How many have been measured.
  int of_first_parents = 0;    ///< Its processes before Session::wants_second_parents.
  Need need = Need::pair;
  bool stopped = false;    ///< A side cannot measure it.
  bool same_work = false;  ///< In every pair so far.
  /// Each of its rows that is still open is_likely_unchanged.
  bool likely_unchanged = false;
  double seconds = 0;    ///< What its last pair in fresh processes took.
  bool suspect = false;  ///< It seems to have changed, so it gets pairs before the others.
  bool wanted = true;    ///< It is to be measured in the next pair.
  /// The reason why a side stopped while the other was alive. It now goes by whole launches.
  std::optional<std::string> failure_together;
  /// The same, when it was set up again in a process. It is now set up once in each.
  std::optional<std::string> failure_again;

  [[nodiscard]] const CaseId& id() const { return ids[1] ? *ids[1] : *ids[0]; }
};

/// Measures a suite of base against its counterpart in head, one pair of launches at a time.
class SuitePair {
 public:
  /// Takes what one pair measured of one case; a side's results are empty if it lacks the case.
  using Deliver = std::function<void(CasePair&, Both<std::vector<Result>>)>;
  struct Judge {
    Deliver deliver;
    std::function<void()> look;  ///< Brings the needs of the delivered cases up to date.
    std::optional<int> repeats;  ///< Exactly so many pairs in the processes, whatever it costs.
  };

  /// One of the suites may be null. `listing` is about how long they took to list their cases.
  SuitePair(conductor::Session& session, Both<conductor::Suite*> suites, Turns turns,
            double listing);

  /// Measures the wanted cases in a fresh pair of processes, and some of them again. Says whether
  /// each had a pair before the deadline, which is on the session's clock.
  bool measure_pair(int pair, double deadline, const Judge& judge);

  [[nodiscard]] bool by_launches() const { return by_launches_; }

  std::vector<CasePair> case_pairs;

 private:
  using CasePairs = std::vector<CasePair*>;

  bool measure_by_rounds(const CasePairs& wanted, const Judge& judge);
  [[nodiscard]] bool repeats(const CasePair& case_pair) const;
  /// `starting` is what the processes took to start.
  void repeat(CasePairs again, double starting, const Judge& judge);
  void deliver_turns(CasePair& case_pair, Both<std::vector<Result>> results,
                     const Judge& judge) const;
  void shuffle(CasePairs& cases);
  bool measure_by_launches(std::span<CasePair* const> wanted, const Deliver& deliver);
  [[nodiscard]] std::size_t affordable(std::size_t wanted) const;
  /// Launches each side alone, again if need be, until both have used the same method.
  void launch_both(CasePairs wanted, const Deliver& deliver);
  std::vector<Both<std::vector<Result>>> launch_each(const CasePairs& wanted);

  Both<std::optional<protocol::CaseEnded>> start_workers();
  void end_workers();

  conductor::Session& session_;
  Both<conductor::Suite*> suites_;
  Both<conductor::WorkerSuite*> workers_{};  ///< Null where a suite is of another kind.
  bool by_launches_;
  bool divisible_ = true;
  double listing_;

  struct Cost {
    std::size_t cases = 0;
    double seconds = 0;
  };
  std::optional<Cost> last_launches_;

  std::mt19937 random_;
  int pair_ = 0;
  Both<std::size_t> order_{};  ///< The sides, as they go first in this pair.
  double deadline_ = 0;
};

}  // namespace warpwatch::paired
