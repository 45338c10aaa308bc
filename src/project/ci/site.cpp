#include "project/ci/site.hpp"

#include "data/store/rows.hpp"
#include "publish/dashboard/publish.hpp"

namespace warpwatch::ci {
namespace {

/// A slow week changes every series. Only so many of one commit's changes show their samples and
/// kernels, the worst first.
constexpr std::size_t kMostExplainedChanges = 100;
/// Of more runs of a commit that is compared, the earlier ones give only their values.
constexpr std::size_t kMostWholeRepeats = 3;

/// The series whose details the pages show, by the numbers of their runs.
using Shown = BranchIndex::ByRun<std::set<const store::Series*>>;

/// Each series' latest result, and the results on both sides of the changes.
Shown details_shown(const history::History& history, const history::Findings& findings) {
  const auto& runs = history.stored.runs;
  const auto& all_series = history.stored.series;
  Shown shown;
  for (const auto& series : all_series) {
    if (const auto run = history.newest_run(series)) shown[runs[*run].number].insert(&series);
  }
  for (const auto& finding : findings.findings) {
    const auto count = std::min(finding.changes.size(), kMostExplainedChanges);
    for (const auto& change : std::span(finding.changes).first(count)) {
      const auto& series = all_series[change.series];
      const history::OrderedSeries ordered(history, series);
      for (const auto point : {change.since_point, change.point}) {
        shown[runs[ordered.points[point].run].number].insert(&series);
      }
    }
  }
  return shown;
}

/// The details that have been fetched. Any other result is only its value.
class FetchedRuns final : public store::RunSource {
 public:
  FetchedRuns(BranchIndex& index, const Shown& shown) : index_(&index) {
    BranchIndex::ByRun<BranchIndex::Wanted> few;
    std::set<std::int64_t> whole;
    for (const auto& [number, all_series] : shown) {
      // An excerpt of most of a run would save little, and fill the index.
      if (2 * all_series.size() > index.table().at({number}).values.size()) {
        whole.insert(number);
        continue;
      }
      for (const auto* series : all_series) few[number].push_back(series->keys());
    }
    excerpts_ = index.excerpts(few);
    fetch(whole);
  }

  void fetch(std::set<std::int64_t> numbers) {
    std::erase_if(numbers, [&](std::int64_t number) { return whole_.contains(number); });
    index_->read_runs(numbers,
                      [&](std::int64_t number, Run run) { whole_[number] = std::move(run); });
  }

  [[nodiscard]] Run load(const store::Entry& entry) const override {
    const auto run = whole_.find(entry.number);
    return run != whole_.end() ? run->second : index_->table().summary(entry);
  }

  [[nodiscard]] std::vector<Result> detailed(const store::Entry& entry) const override {
    std::vector<Result> results;
    if (const auto run = whole_.find(entry.number); run != whole_.end()) {
      results = run->second.results;
    } else {
      results = index_->table().at(entry).rest.results;
      if (const auto some = excerpts_.find(entry.number); some != excerpts_.end()) {
        std::ranges::copy(some->second.results, std::back_inserter(results));
      }
    }
    std::erase_if(results, [](const Result& result) { return !store::flags_of(result).detailed; });
    return results;
  }

 private:
  const BranchIndex* index_;
  BranchIndex::ByRun<Run> excerpts_;
  BranchIndex::ByRun<Run> whole_;
};

}  // namespace

void write_site(history::History history, history::Findings findings, const Thresholds& thresholds,
                BranchIndex& index, const Clone& clone, const std::filesystem::path& folder) {
  FetchedRuns runs(index, details_shown(history, findings));
  const dashboard::Dashboard site(std::move(history), std::move(findings), thresholds, runs,
                                  dashboard::about(clone.git()));
  std::set<std::int64_t> compared;
  for (const auto& repeats : site.compared_runs()) {
    const auto latest = std::span(repeats).last(std::min(repeats.size(), kMostWholeRepeats));
    compared.insert(latest.begin(), latest.end());
  }
  runs.fetch(compared);
  dashboard::publish(site, runs, folder);
}

}  // namespace warpwatch::ci
