#pragma once

#include "core/text/table.hpp"
#include "measure/paired/paired.hpp"
#include "project/revisions/build_cache.hpp"
#include "project/revisions/search.hpp"

namespace warpwatch::revisions {

enum class BisectResult {
  found,        ///< One commit, which differs from its parent.
  hidden,       ///< One of several, all but the last of which cannot be measured.
  unconfirmed,  ///< The search ended where the last comparison shows no change.
  no_change,    ///< The two ends don't differ.
  incomplete,   ///< No change was found, but a case that was not compared or settled may have one.
};

struct Bisection {
  struct Step {
    git::Commit commit;
    Level level = Level::untestable;
    std::optional<double> change;  ///< From the good commit.
    std::string reason;            ///< Why it is untestable.
  };

  BisectResult outcome = BisectResult::no_change;
  git::Commit good;
  git::Commit bad;
  compare::Comparison ends;
  std::optional<compare::Row> sought;        ///< The row of `ends` that was followed.
  std::vector<Step> steps;                   ///< In the order of testing.
  std::vector<git::Commit> suspects;         ///< Oldest first.
  std::optional<compare::Row> confirmation;  ///< The last suspect against the first one's parent.

  /// Whether the first comparison measured all that was asked for.
  [[nodiscard]] bool ends_are_complete() const;
  [[nodiscard]] Exit exit() const;
};

/// The changes that a bisection may follow.
enum class Follow { any_change, regression };

/// Follows the largest change between two revisions to the first-parent commit that made it.
Bisection bisect(const Project& project, const std::string& good, const std::string& bad,
                 const conductor::Settings& settings, const paired::Plan& plan,
                 Follow follow = Follow::any_change);

/// Builds two revisions, and compares them in turns.
compare::Comparison compare_commits(const Project& project, const std::string& base,
                                    const std::string& head, const conductor::Settings& settings,
                                    const paired::Plan& plan);

/// Such as "regressed, +10.0% (9.8 to 10.2): registers 32 → 64".
std::string describe(const compare::Row& row);

/// Only `table` and `json`.
std::string render(const Bisection& bisection, Format format);

}  // namespace warpwatch::revisions

template <>
struct warpwatch::Names<warpwatch::revisions::BisectResult> {
  static constexpr std::array list{"found", "hidden", "unconfirmed", "no-change", "incomplete"};
};
template <>
struct warpwatch::Names<warpwatch::revisions::Level> {
  static constexpr std::array list{"before", "after", "untestable"};
};
