#include "analysis/history/history.hpp"

#include <algorithm>
#include <map>

#include "analysis/history/mean_times.hpp"
#include "core/model/setup.hpp"

namespace warpwatch::history {
namespace {

/// Arguments that were used alone at this many commits are taken to be the new usual ones.
constexpr std::size_t kCommitsToTakeOver = 10;

/// The series of one suite on one machine.
using SuiteSeries = std::vector<store::Series*>;
/// The runs on the branch that had each set of arguments, in the order of storing.
using RunsByArguments = std::map<std::string, std::vector<std::size_t>>;

RunsByArguments runs_by_arguments(const History& history, const SuiteSeries& suite) {
  std::vector<bool> has_suite(history.stored.runs.size());
  for (const auto* series : suite) {
    for (const auto& point : series->points) has_suite[point.run] = true;
  }
  RunsByArguments all;
  for (std::size_t run = 0; run < has_suite.size(); ++run) {
    if (!has_suite[run]) continue;
    const auto arguments = arguments_of(history.header(run), suite.front()->key.id.suite);
    if (arguments && history.commit_order.position_of[run]) all[*arguments].push_back(run);
  }
  return all;
}

std::string usual_of(const RunsByArguments& all, const std::optional<std::string>& preferred) {
  if (preferred && all.contains(*preferred)) return *preferred;
  if (all.contains("")) return "";
  const auto rank = [](const auto& entry) {
    return std::pair(entry.second.size(), SIZE_MAX - entry.second.front());
  };
  return std::ranges::max_element(all, {}, rank)->first;
}

std::set<std::size_t> unusual_runs(const History& history, const RunsByArguments& all,
                                   const std::string& usual) {
  const auto position = [&](std::size_t run) { return *history.commit_order.position_of[run]; };
  std::set<std::size_t> taken;
  for (const auto run : all.at(usual)) taken.insert(position(run));
  std::set<std::size_t> unusual;
  for (const auto& [arguments, runs] : all) {
    if (arguments == usual) continue;
    std::set<std::size_t> alone;
    for (const auto run : runs) {
      if (!taken.contains(position(run))) alone.insert(position(run));
    }
    for (const auto run : runs) {
      if (alone.size() < kCommitsToTakeOver || !alone.contains(position(run))) unusual.insert(run);
    }
  }
  return unusual;
}

}  // namespace

std::optional<std::size_t> History::newest_run(const store::Series& series) const {
  const auto place = [&](const store::Point& point) {
    return std::pair(commit_order.position_of[point.run], std::size_t{point.run});
  };
  const auto [position, run] = place(std::ranges::max(series.points, {}, place));
  return position ? std::optional(run) : std::nullopt;
}

History history_of(store::Snapshot stored, const std::optional<git::Repository>& git,
                   const Scope& scope) {
  fill_mean_times(stored);
  History history{std::move(stored)};
  history.commit_order = order_commits(history.stored.runs, git, scope);
  keep_usual_arguments(history);
  return history;
}

void keep_usual_arguments(History& history, const Run& like) {
  const auto has_arguments = [](const store::Entry& entry) {
    return entry.header.arguments && !entry.header.arguments->empty();
  };
  if (std::ranges::none_of(history.stored.runs, has_arguments)) return;
  std::map<std::tuple<std::string, std::string, std::string>, SuiteSeries> suites;
  for (auto& series : history.stored.series) {
    suites[{series.key.machine, series.key.gpu, series.key.id.suite}].push_back(&series);
  }
  std::set<std::size_t> left_out;
  for (const auto& [key, suite] : suites) {
    const auto all = runs_by_arguments(history, suite);
    if (all.size() < 2) continue;
    const auto usual = usual_of(all, arguments_of(like, suite.front()->key.id.suite));
    const auto unusual = unusual_runs(history, all, usual);
    for (auto* series : suite) {
      std::erase_if(series->points, [&](const store::Point& p) { return unusual.contains(p.run); });
    }
    left_out.insert(unusual.begin(), unusual.end());
  }
  if (left_out.empty()) return;
  std::erase_if(history.stored.series, [](const store::Series& s) { return s.points.empty(); });
  history.commit_order.notes.push_back(
      fmt::format("left out {} with other arguments than usual", counted(left_out.size(), "run")));
}

}  // namespace warpwatch::history
