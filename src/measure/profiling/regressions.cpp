#include "measure/profiling/regressions.hpp"

#include "analysis/compare/matching.hpp"
#include "analysis/compare/traced.hpp"
#include "core/model/metrics.hpp"
#include "core/model/warning_kinds.hpp"
#include "core/text/log.hpp"
#include "core/text/table.hpp"
#include "measure/profiling/counting.hpp"

namespace warpwatch::profiling {
namespace {

constexpr std::size_t kMostExplained = 10;

/// One side's profile of a case, before its sources are read.
struct SideProfile {
  Sampled sampled;
  os::Command command;
  hotspots::SourceFiles files;
};

class SideSampler {
 public:
  SideSampler(conductor::Session& session, const Subject& side, const SamplingOptions& options,
              std::vector<Kernel> explained)
      : session_(session), side_(side), options_(options), explained_(std::move(explained)) {}

  /// With `all_shapes`, a traced kernel's profile is of all its launches, and not of one.
  SideProfile sample(const Result& timed, bool all_shapes) {
    return naming(timed, [&] {
      auto found = traced(timed) != nullptr ? of_command(timed, all_shapes) : of_program(timed);
      found.files = options_.find_sources(found.sampled.profile, found.command);
      return found;
    });
  }

  /// The shapes at which a traced command launches the case's kernel; none for any other side.
  std::vector<Kernel> shapes(const Result& timed) {
    return naming(timed, [&] {
      return traced(timed) != nullptr ? shapes_in_command(timed) : std::vector<Kernel>();
    });
  }

 private:
  template <class Step>
  std::invoke_result_t<Step> naming(const Result& timed, const Step& step) const {
    try {
      return step();
    } catch (const std::runtime_error& error) {
      // A report cuts a long warning short, and the remedy comes last.
      constexpr std::size_t kWidth = 60;
      throw Error("{} in {}: {}", text::shorten(to_string(timed.id), kWidth),
                  text::shorten(side_.label, kWidth), error.what());
    }
  }

  /// The command that was traced for this result; null if it is a benchmark's.
  [[nodiscard]] const os::Command* traced(const Result& timed) const {
    if (side_.traced) return &*side_.traced;
    const auto& target = target_of(side_.targets, timed.id);
    return target.traced ? &target.program.command : nullptr;
  }

  /// One run of the command serves all its cases, and a failed one is not repeated.
  const Sampled& whole(const Result& timed) {
    const auto [entry, is_new] = whole_.try_emplace(traced(timed));
    auto& [command, run] = *entry;
    try {
      if (is_new) run = sample_command(session_, *command, session_.output(), options_);
    } catch (const Error& error) {
      run.ran.failure = error.what();
    }
    if (run.ran.interrupted) throw os::Interrupted();
    if (!run.ran.failure.empty()) throw Error("{}", run.ran.failure);
    return run.sampled;
  }

  std::vector<Kernel> shapes_in_command(const Result& timed) {
    if (timed.kernels.empty()) throw Error("it names no kernel");
    auto shapes = whole(timed).launched;
    std::erase_if(shapes, [&](const Kernel& k) { return k.name != timed.kernels.front().name; });
    return shapes;
  }

  SideProfile of_command(Result timed, bool all_shapes) {
    const auto own_shapes = timed.kernels;
    if (auto shapes = shapes_in_command(timed); all_shapes && !shapes.empty()) {
      timed.kernels = std::move(shapes);
    }
    const auto& all = whole(timed);
    Sampled found{profile_of_case(all.profile, timed), all.gpu, all.warnings};
    const auto* command = traced(timed);
    const auto [counted, fresh] = counted_.try_emplace(command);
    if (fresh)
      counted->second = count_command(session_, *command, explained_, options_, found.warnings);
    add_counters(found.profile, own_shapes, counted->second);
    return {std::move(found), *command};
  }

  SideProfile of_program(const Result& timed) {
    const auto& target = target_of(side_.targets, timed.id);
    return {sample_case(session_, target, timed, options_), target.program.command};
  }

  conductor::Session& session_;
  const Subject& side_;
  const SamplingOptions& options_;
  std::vector<Kernel> explained_;  ///< The kernels of all the cases that will be asked for.
  std::map<const os::Command*, SampledCommand> whole_;
  std::map<const os::Command*, trace_data::CountedLaunches> counted_;
};

/// A file that both builds name, and that was edited between them, now holds only the later's text.
void forget_overwritten(SideProfile& earlier, const SideProfile& later) {
  const auto first = build_time(earlier.command);
  const auto second = build_time(later.command);
  if (!first || !second) return;
  std::erase_if(earlier.files, [&](const auto& file) {
    const auto& [name, path] = file;
    const auto edited = last_write_time(path);
    return later.files.contains(name) && later.files.at(name) == path && *first < edited &&
           edited <= *second;
  });
}

Warning all_shapes_warning(const std::vector<Kernel>& base, const std::vector<Kernel>& head) {
  const auto launches = [](const std::vector<Kernel>& shapes) {
    double count = 0;
    for (const auto& shape : shapes) count += shape.count;
    return count;
  };
  return {
      warn::kAllShapes,
      fmt::format("samples cannot be told apart by launch shape, so the profile compares the "
                  "kernel's total over all its shapes: {:.0f} launches in base, {:.0f} in head.",
                  launches(base), launches(head))};
}

void keep_profile(SideProfile found, Result& result) {
  add_sources(found.sampled, found.files, found.command);
  result.profile = std::move(found.sampled.profile);
  std::ranges::copy(found.sampled.warnings, std::back_inserter(result.warnings));
}

/// Both results of each case whose time regressed and has no profile yet, the worst first.
std::vector<std::pair<Result*, Result*>> regressed_results(Run& base, Run& head,
                                                           const compare::Options& judging) {
  const auto rows = compare::compare(base, head, judging).rows;
  const auto matches = compare::match_results(base, head);
  std::vector<std::pair<Result*, Result*>> results;
  std::set<CaseId> seen;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& [before, after] = matches[i];
    if (rows[i].verdict != Verdict::regressed || rows[i].unit != "s") continue;
    if (rows[i].metric == compare::kTotalMetric) continue;  // A profile is of one launch.
    if (rows[i].metric == kHostTime) continue;
    if (!seen.insert(rows[i].id).second || (before->profile && after->profile)) continue;
    results.emplace_back(&base.results[before - base.results.data()],
                         &head.results[after - head.results.data()]);
  }
  std::ranges::stable_sort(results, std::less{},
                           [](const auto& both) { return both.first->value / both.second->value; });
  return results;
}

/// Profiles the cases whose `host_time` or `device_memory` regressed, in one launch of each
/// program.
void profile_costs(conductor::Session& session, const Subject& base, const Subject& head,
                   const compare::Options& judging) {
  if (base.targets.empty() || head.targets.empty()) return;
  std::set<std::pair<std::string, Params>> costlier;  // Two sides' suites may have other names.
  for (const auto& row : compare::compare(base.run, head.run, judging).rows) {
    const bool is_cost = row.metric == kHostTime || row.metric == kDeviceMemory;
    if (is_cost && row.verdict == Verdict::regressed) costlier.emplace(row.id.name, row.id.params);
  }
  for (const auto* side : {&base, &head}) {
    std::map<const Target*, std::set<CaseId>> cases;
    try {
      for (const auto& result : side->run.results) {
        if (!is_beside_time(result.metric)) continue;
        if (!costlier.contains({result.id.name, result.id.params})) continue;
        cases[&target_of(side->targets, result.id)].insert(result.id);
      }
      for (const auto& [target, own] : cases) profile_functions(session, *target, own, side->run);
    } catch (const std::runtime_error& error) {
      head.run.warnings.push_back({warn::kNoProfile, error.what()});
    }
  }
}

}  // namespace

bool profile_regressions(const Subject& base, const Subject& head, const compare::Options& judging,
                         const conductor::Settings& settings, const SamplingOptions& options) {
  os::catch_interrupts();
  conductor::Session session(settings);
  try {
    profile_costs(session, base, head, judging);
  } catch (const os::Interrupted&) {
    return false;
  }
  const auto results = regressed_results(base.run, head.run, judging);
  const auto count = std::min(results.size(), kMostExplained);
  if (count < results.size()) {
    log::say(fmt::format("profiling the {} worst of {} regressions; --filter picks others", count,
                         results.size()));
  }
  std::vector<Kernel> old_kernels;
  std::vector<Kernel> new_kernels;
  for (const auto& [before, after] : std::span(results).first(count)) {
    std::ranges::copy(before->kernels, std::back_inserter(old_kernels));
    std::ranges::copy(after->kernels, std::back_inserter(new_kernels));
  }
  SideSampler of_base(session, base, options, std::move(old_kernels));
  SideSampler of_head(session, head, options, std::move(new_kernels));
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [before, after] = results[i];
    log::show({"profiling", i, count, to_string(after->id)});
    try {
      const auto old_shapes = of_base.shapes(*before);
      const auto new_shapes = of_head.shapes(*after);
      const bool all_shapes = old_shapes.size() > 1 || new_shapes.size() > 1;
      auto old_profile = of_base.sample(*before, all_shapes);
      auto new_profile = of_head.sample(*after, all_shapes);
      if (all_shapes) after->warnings.push_back(all_shapes_warning(old_shapes, new_shapes));
      forget_overwritten(old_profile, new_profile);
      forget_overwritten(new_profile, old_profile);
      keep_profile(std::move(old_profile), *before);
      keep_profile(std::move(new_profile), *after);
    } catch (const std::runtime_error& error) {
      after->warnings.push_back({warn::kNoProfile, error.what()});
    } catch (const os::Interrupted&) {
      return false;
    }
  }
  return true;
}

}  // namespace warpwatch::profiling
