#pragma once

#include <filesystem>

#include "publish/dashboard/dashboard.hpp"

namespace warpwatch::dashboard {

struct Published {
  std::size_t series = 0;
  std::size_t commits = 0;
  std::size_t plots = 0;
  std::size_t files = 0;
  std::size_t bytes = 0;
};

/// Writes index.html, all that it loads, and plots/. SiteWriter says which files it may
/// replace.
Published publish(const Dashboard& site, const store::RunSource& store,
                  const std::filesystem::path& folder);

}  // namespace warpwatch::dashboard
