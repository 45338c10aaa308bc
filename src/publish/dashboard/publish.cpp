#include "publish/dashboard/publish.hpp"

#include "publish/dashboard/plots.hpp"
#include "publish/dashboard/site_writer.hpp"
#include "publish/dashboard/web.hpp"

namespace warpwatch::dashboard {

Published publish(const Dashboard& site, const store::RunSource& store,
                  const std::filesystem::path& folder) {
  SiteWriter writer(folder);
  for (const auto& asset : assets()) writer.add_part(std::string(asset.name), asset.content);
  // A page that was opened as a file may load scripts, but may not fetch anything.
  for (const auto& name : site.names()) {
    writer.add_part(
        fmt::format("data/{}.js", name),
        fmt::format("arrived(\"{}\", {});\n", name, site.document(name, store).value_or("null")));
  }
  const auto& indexed = site.indexed();
  const auto plots = plots_of(impl_charts_of(indexed));
  for (const auto& [path, svg] : plots) writer.add("plots/" + path, svg);
  writer.release(page({.assets = writer.parts_folder()}));
  return {indexed.statuses.size(), indexed.commit_ids.size(), plots.size(), writer.files(),
          writer.bytes()};
}

}  // namespace warpwatch::dashboard
