#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/history/findings.hpp"

// The data behind the dashboard, as named JSON documents. docs/dashboard.md lists them.
namespace warpwatch::dashboard {

/// The project that a site is about.
struct About {
  std::string title = "warpwatch";
  std::string commit_url;  ///< With a hash appended, a commit's page; empty if there is none.
};

/// From the repository's `origin`, without any user name or password in its address.
About about(const std::optional<git::Repository>& git);

/// A web address without its user name and password. Throws if it is none.
std::string public_address(std::string url);

/// Which series a site shows; all, if it is empty.
using Wanted = std::function<bool(const SeriesKey&)>;

struct HistoryIndex;

/// A branch's history at one instant. It never changes, so any number of threads may ask it.
class Dashboard {
 public:
  /// Reads the latest runs from the store, for their failures and samples. `thresholds` are those
  /// of comparisons. A history with no runs gives pages that say so.
  Dashboard(history::History history, history::Findings findings, const Thresholds& thresholds,
            const store::RunSource& store, const About& about, Wanted wanted = {});
  ~Dashboard();

  /// Nothing if there is none of that name. Only "change/..." and "compare/..." read the store.
  [[nodiscard]] std::optional<std::string> document(std::string_view name,
                                                    const store::RunSource& store) const;
  /// The documents that a static site holds. Names have only letters, digits, `-` and `/`.
  [[nodiscard]] std::vector<std::string> names() const;
  /// For each side of those comparisons, the numbers of the runs that it loads, the oldest first.
  [[nodiscard]] std::vector<std::vector<std::int64_t>> compared_runs() const;

  [[nodiscard]] const HistoryIndex& indexed() const { return *indexed_; }

 private:
  std::unique_ptr<const HistoryIndex> indexed_;
  std::map<std::string, std::string, std::less<>>
      overviews_;  ///< The documents that cover all series.
};

}  // namespace warpwatch::dashboard
