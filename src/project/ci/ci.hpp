#pragma once

#include "core/config/config.hpp"
#include "core/text/table.hpp"
#include "data/store/location.hpp"
#include "measure/conductor/settings.hpp"
#include "measure/profiling/cases.hpp"
#include "measure/shards/shard.hpp"
#include "project/forge/forge.hpp"
#include "publish/pprof/parca.hpp"

// A CI job in two halves, described in docs/ci.md. One runs the project's code and needs no right
// to write; the other runs none, and believes of the first only its measurements.
namespace warpwatch::ci {

struct Options {
  // These take the place of the forge's event.
  std::optional<int> pull_request;
  std::string base;
  std::string branch;

  bool machine_code = false;                   ///< Compare that alone, and run no benchmark.
  std::string results = ".warpwatch/results";  ///< The folder between the halves.

  std::string builds;  ///< The folder that `build` fills, if the measuring job does not build.

  conductor::Settings settings;
  std::optional<int> pairs;
  shards::Shard shard;
  bool no_explain = false;  ///< Leave a pull request's regressions unprofiled.
  bool no_bisect = false;   ///< Leave the steps of the history unmeasured.
  bool profile = false;     ///< Profile every case of a recorded commit.
  profiling::SamplingOptions sampling;

  std::string name = "warpwatch";  ///< The name of the comment and the status.
  bool quiet = false;              ///< Start a comment only if there is something to act on.
  std::string site;
  pprof::Parca parca;
  store::Location server_project;
  Format format = Format::table;
  std::function<void(std::string_view)> print;  ///< Gets the report, in that format.

  [[nodiscard]] config::Purpose purpose() const {
    return machine_code ? config::Purpose::machine_code : config::Purpose::measuring;
  }
};

/// Says which halves have work to do, so that a job with none does not wait for the GPU.
Exit plan(const Options& options, const forge::Forge& forge);
/// Does the same after it has built the commits, so that the GPU's runner only measures.
Exit build(const Options& options, const forge::Forge& forge);
Exit measure(const Options& options, const forge::Forge& forge);
Exit post(const Options& options, const forge::Forge& forge);
/// Does both halves, for code that may be trusted with the token.
Exit measure_and_post(Options options, const forge::Forge& forge);

}  // namespace warpwatch::ci
