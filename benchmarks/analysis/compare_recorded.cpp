// How often the default comparison is wrong, and what it finds, when the launches of a recording
// are drawn at random and played through the conductor. A recording is of one source, built twice:
//
//   warpwatch compare BUILD TWIN --pairs 20 --repeats 4 --out RECORDING
//   bench-compare-recorded SUITES RECORDING...
#include <algorithm>

#include "core/model/metrics.hpp"
#include "core/model/run_json.hpp"
#include "core/os/files.hpp"
#include "figures.hpp"
#include "measure/paired/paired.hpp"
#include "measure/paired/scripted.hpp"

namespace warpwatch {
namespace {

/// One side's launches of one case, by process and then by repeat.
struct RecordedCase {
  std::vector<Kernel> kernels;
  std::map<std::string, std::vector<std::vector<Launch>>> metrics;

  [[nodiscard]] const Launch& launch(const char* metric, std::size_t process, int repeat) const {
    const auto& launches = metrics.at(metric).at(process);
    if (repeat >= std::ssize(launches)) throw protocol::CaseEnded(Status::skipped, "not recorded");
    return launches[repeat];
  }
};

struct Recording {
  std::array<std::map<std::string, RecordedCase>, 2> sides;
  std::size_t processes = std::numeric_limits<std::size_t>::max();
};

Recording read_recording(const std::string& path) {
  Recording recording;
  std::size_t side = 0;
  for_each_json(os::read_text(path), path, [&](const Json& json) {
    for (auto& result : read_run(json).results) {
      if (result.metric != "time" && result.metric != kHostTime) continue;
      result.id.suite.clear();
      auto& one = recording.sides.at(side)[to_string(result.id)];
      if (result.metric == "time") one.kernels = result.kernels;
      auto& processes = one.metrics[result.metric];
      for (const auto& launch : result.launches) {
        if (!launch.process || processes.empty() || processes.back()[0].process != launch.process) {
          processes.emplace_back();
        }
        processes.back().push_back(launch);
      }
      recording.processes = std::min(recording.processes, processes.size());
    }
    ++side;
  });
  return recording;
}

/// What head is made to differ in.
struct Edit {
  std::string slow;  ///< The case whose kernels take 2% more of its time, if any.
  enum class Code { same, of_slow, of_all } code = Code::same;
};

/// The recorded pair of processes that each one plays, and whether its sides trade places.
using Draw = std::vector<std::pair<std::size_t, bool>>;

Draw draw_from(const Recording& recording, std::mt19937& random) {
  Draw draw(recording.processes);
  for (std::size_t i = 0; i < draw.size(); ++i) draw[i] = {i, random() % 2 == 1};
  std::ranges::shuffle(draw, random);
  return draw;
}

scripted::Script script_of(const Recording& recording, const Draw& draw, std::size_t side,
                           const Edit& edit) {
  const auto recorded = [&, side](const scripted::Cue& cue) -> const RecordedCase& {
    return recording.sides.at(side ^ (draw.at(cue.launch).second ? 1 : 0)).at(cue.name);
  };
  const auto launch = [&, recorded](const scripted::Cue& cue, const char* metric) -> const Launch& {
    return recorded(cue).launch(metric, draw.at(cue.launch).first, cue.repeat);
  };
  scripted::Script script{.gpu = true};
  for (const auto& [name, one] : recording.sides[0]) script.cases.push_back(name);
  script.opened = [=](const scripted::Cue& cue, protocol::Opened& opened) {
    if (cue.launch == std::ssize(draw)) throw os::Interrupted();  // No more were recorded.
    const auto& time = launch(cue, "time");
    opened.sample_seconds = time.rounds[0][0] + 15e-6;
    opened.warm = true;
    opened.power_hungry = time.rounds.size() > 8;
    opened.repeatable = time.process.has_value();
  };
  script.round = [=](const scripted::Cue& cue) {
    const auto& rounds = launch(cue, "time").rounds;
    auto samples = rounds[cue.round % rounds.size()];
    for (double& sample : samples) sample *= side == 1 && cue.name == edit.slow ? 1.02 : 1;
    return samples;
  };
  script.host = [=](const scripted::Cue& cue) {
    const auto& all = launch(cue, kHostTime).rounds[0];
    std::vector<double> samples(cue.samples);
    for (int i = 0; i < cue.samples; ++i) samples[i] = all[(cue.hosts + i) % all.size()];
    return samples;
  };
  script.closed = [=](const scripted::Cue& cue) {
    const auto& time = launch(cue, "time");
    protocol::Closed closed{.kernels = recorded(cue).kernels, .work = time.work, .gaps = time.gaps};
    const bool edited = edit.code == Edit::Code::of_all ||
                        (edit.code == Edit::Code::of_slow && cue.name == edit.slow);
    if (side == 1 && edited && closed.work) closed.work->kernels += " edited";
    return closed;
  };
  return script;
}

compare::Comparison conduct(const Recording& recording, const Draw& draw, const Edit& edit) {
  scripted::Stage stage;
  const auto base = script_of(recording, draw, 0, edit);
  const auto head = script_of(recording, draw, 1, edit);
  auto session = stage.session();
  return paired::measure(session, scripted::suites(session, stage, {&base}),
                         scripted::suites(session, stage, {&head}))
      .judge();
}

class Share {
 public:
  void add(bool hit) {
    hits_ += hit ? 1 : 0;
    ++all_;
  }
  [[nodiscard]] double percent() const { return 100 * hits_ / all_; }

 private:
  double hits_ = 0;
  double all_ = 0;
};

struct Rates {
  Share false_suites;
  Share undecided;
  Share covered;
  Share found;
  std::map<std::string, Share> found_by_case;

  void add(const compare::Comparison& comparison, const Edit& edit) {
    bool wrong = false;
    for (const auto& row : comparison.rows) {
      const bool is_slow = row.metric == "time" && row.id.name == edit.slow;
      wrong |= !is_slow && is_change(row.verdict);
      if (row.metric != "time") continue;
      undecided.add(row.verdict == Verdict::inconclusive);
      const double truth = is_slow ? 0.02 : 0;
      if (is_slow || edit.slow.empty()) {
        covered.add(row.interval && row.interval->low <= truth && truth <= row.interval->high);
      }
      if (!is_slow) continue;
      found.add(row.verdict == Verdict::regressed);
      found_by_case[edit.slow].add(row.verdict == Verdict::regressed);
    }
    false_suites.add(wrong);
  }
};

Rates replay(const Recording& recording, int suites, bool slowed, Edit::Code code) {
  std::mt19937 random(1);
  Rates rates;
  for (int suite = 0; suite < suites; ++suite) {
    const auto draw = draw_from(recording, random);
    const auto& cases = recording.sides[0];
    const Edit edit{slowed ? std::next(cases.begin(), suite % std::ssize(cases))->first : "", code};
    rates.add(conduct(recording, draw, edit), edit);
  }
  return rates;
}

/// Measures one side alone, as `run` does, and counts the intervals that hold the mean of all runs.
double coverage_of_runs(const Recording& recording, int runs) {
  std::mt19937 random(1);
  std::map<CaseId, std::vector<Result>> all;
  for (int run = 0; run < runs; ++run) {
    const auto draw = draw_from(recording, random);
    const auto script = script_of(recording, draw, 0, {});
    scripted::Stage stage;
    auto session = stage.session();
    for (auto& result :
         single::measure(session, scripted::suites(session, stage, {&script})).run.results) {
      if (result.metric == "time")
        all[result.id].push_back({.value = result.value, .interval = result.interval});
    }
  }
  Share covered;
  for (const auto& [id, results] : all) {
    double mean = 0;
    for (const auto& result : results) mean += result.value / static_cast<double>(results.size());
    for (const auto& result : results) {
      covered.add(result.interval && result.interval->low <= mean && mean <= result.interval->high);
    }
  }
  return covered.percent();
}

void report_on(const Recording& recording, int suites, Figures& figures) {
  figures.at_least("run: intervals that cover the mean of all", coverage_of_runs(recording, suites),
                   93, "%");
  for (const auto code : {Edit::Code::same, Edit::Code::of_all}) {
    const auto rates = replay(recording, suites, false, code);
    const std::string what = code == Edit::Code::same ? "as recorded" : "all code said to differ";
    figures.at_most(what + ": false suites", rates.false_suites.percent(), 0.3, "%");
    figures.at_least("  intervals that cover 0", rates.covered.percent(), 93, "%");
    Figures::note("  undecided cases", rates.undecided.percent(), "%");
  }
  for (const auto code : {Edit::Code::of_slow, Edit::Code::same}) {
    const auto rates = replay(recording, suites, true, code);
    const std::string what = code == Edit::Code::same ? "behind the same work" : "by other code";
    figures.at_least("2% " + what + ": found", rates.found.percent(), 97, "%");
    figures.at_least("  intervals that cover 2%", rates.covered.percent(), 93, "%");
    for (const auto& [name, found] : rates.found_by_case) {
      if (found.percent() < 90) Figures::note("  found in " + name, found.percent(), "%");
    }
  }
}

}  // namespace
}  // namespace warpwatch

int main(int argc, char** argv) try {
  using namespace warpwatch;
  if (argc < 3) throw Error("usage: bench-compare-recorded SUITES RECORDING...");
  Figures figures;
  for (const char* path : std::span(argv + 2, argv + argc)) {
    const auto recording = read_recording(path);
    fmt::print("{}: {} cases, {} pairs of processes\n", path, recording.sides[0].size(),
               recording.processes);
    report_on(recording, std::stoi(argv[1]), figures);
  }
  return figures.all_met() ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 3;
}
