#pragma once

#include <atomic>

#include "measure/conductor/worker_suite.hpp"
#include "measure/single/measure.hpp"

// Workers that give scripted or recorded timings to the real conductor, on a clock of their own.
namespace warpwatch::scripted {

/// What the workers of both sides share.
struct Stage {
  std::atomic<double> clock = 0;
  std::atomic<int> started = 0;  ///< Workers that hold a context now.
  std::atomic<int> open_cases = 0;
  std::string rounds;  ///< A side's letter for each round that was kept.

  conductor::Session session(conductor::Settings settings = {}) {
    return conductor::Session(std::move(settings), [this] { return clock.load(); });
  }
};

/// Which round a worker is asked for.
struct Cue {
  const std::string& name;
  int launch = 0;
  int round = 0;  ///< Warm-up rounds count as the first.
  int samples = 0;
  int repeat = 0;            ///< How often this worker has opened the case before.
  std::ptrdiff_t hosts = 0;  ///< The host samples that the launch has given so far.
};

struct Script {
  char letter = 'A';
  std::vector<std::string> cases;
  /// This and the two hooks may throw protocol::CaseEnded.
  std::function<std::vector<double>(const Cue&)> round;
  std::function<void()> on_start;
  std::function<void(const std::string& name, protocol::Method&)> on_open;
  std::string suite = "suite";
  double sample_seconds = 1e-3;
  bool gpu = false;
  /// What a newer worker adds to its replies. `opened` may also change the script's own choices.
  std::function<void(const Cue&, protocol::Opened&)> opened;
  std::function<std::vector<double>(const Cue&)> host;
  std::function<protocol::Closed(const Cue&)> closed;
};

class Worker final : public conductor::Worker {
 public:
  Worker(Stage& stage, const Script& script, int launch)
      : stage_(stage), script_(script), launch_(launch) {}

  using conductor::Worker::ask;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() override {
    stage_.started -= started_ ? 1 : 0;
    stage_.open_cases -= name_.empty() ? 0 : 1;
  }

  void allow(double /*seconds*/) override {}

  protocol::Hello hello() override {
    protocol::Hello hello{script_.suite, {"gpu"}};
    for (const auto& name : script_.cases) hello.cases.push_back({{"", name}, script_.gpu});
    return hello;
  }

  protocol::DeviceFound ask(const protocol::FindDevice& /*request*/) override {
    if (!script_.gpu) return {std::nullopt, "none is scripted"};
    return {Gpu{"Scripted GPU", "scripted"}};
  }

  protocol::Started ask(const protocol::Start& /*request*/) override {
    stage_.clock += 0.2;
    if (script_.on_start) script_.on_start();
    started_ = true;
    ++stage_.started;
    return {};
  }

  protocol::Started ask(const protocol::Share& /*request*/) override {
    throw protocol::CaseEnded(Status::failed, "no catalog is scripted");
  }

  protocol::Opened ask(const protocol::Open& request) override {
    protocol::Method method{request.method.timer.value_or(Timer::cupti),
                            request.method.cache.value_or(Cache::rotate), request.method.gated};
    stage_.clock += 0.01;
    if (script_.on_open) script_.on_open(request.id.name, method);
    name_ = request.id.name;
    round_ = 0;
    ++stage_.open_cases;
    repeat_ = opens_[name_]++;
    protocol::Opened opened{method, script_.sample_seconds};
    if (script_.opened) script_.opened(cue(0), opened);
    return opened;
  }

  protocol::Round ask(const protocol::TimeRound& request) override {
    protocol::Round round{script_.round(cue(request.samples))};
    if (script_.host && request.host_samples > 0)
      round.host = script_.host(cue(request.host_samples));
    hosts_ += std::ssize(round.host);
    for (const double sample : round.samples) stage_.clock += sample;
    if (!request.warm_up) {
      ++round_;
      stage_.rounds += script_.letter;
    }
    return round;
  }

  protocol::Closed ask(const protocol::Close& /*request*/) override {
    auto closed = script_.closed ? script_.closed(cue(0)) : protocol::Closed();
    name_.clear();
    hosts_ = 0;
    --stage_.open_cases;
    return closed;
  }

 private:
  [[nodiscard]] Cue cue(int samples) const {
    return {name_, launch_, round_, samples, repeat_, hosts_};
  }

  Stage& stage_;
  const Script& script_;
  int launch_;
  bool started_ = false;
  std::ptrdiff_t hosts_ = 0;
  std::string name_;
  int round_ = 0;
  int repeat_ = 0;
  std::map<std::string, int> opens_;
};

/// One suite for each script, which must outlive it.
inline conductor::Suites suites(conductor::Session& session, Stage& stage,
                                const std::vector<const Script*>& scripts) {
  conductor::Suites all;
  for (const auto* script : scripts) {
    all.push_back(std::make_unique<conductor::WorkerSuite>(
        session, conductor::Program{script->suite}, [&stage, script, launches = 0]() mutable {
          return std::make_unique<Worker>(stage, *script, launches++);
        }));
  }
  return all;
}

}  // namespace warpwatch::scripted
