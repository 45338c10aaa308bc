#include "measure/adapters/script_worker.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "core/text/log.hpp"

namespace warpwatch::adapters {
namespace {

/// How many of a folder's scripts do their imports side by side, to be listed.
constexpr std::size_t kImportsAtOnce = 4;

/// A script numbers all the timing calls within one point of a table, since it can't know that no
/// more will come. The last is usually the table's own figure, so it gets the point's plain id.
void name_last_calls(std::vector<protocol::CaseInfo>& cases) {
  constexpr const char* kCount = "earlier_call";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const bool is_followed = i + 1 < cases.size() && cases[i + 1].id.params.contains(kCount) &&
                             cases[i + 1].id.params.at(kCount) != "1";
    if (!is_followed) cases[i].id.params.erase(kCount);
  }
}

struct Place {
  std::size_t script = 0;
  std::size_t index = 0;  ///< Among its cases. One past them stands for its failure.

  auto operator<=>(const Place&) const = default;
};

/// What the launches of one suite share.
class ScriptSet {
 public:
  ScriptSet(conductor::Session& session, std::string label, std::deque<Script> scripts)
      : settings_(session.settings), label_(std::move(label)), scripts_(std::move(scripts)) {
    // Both sides of a comparison are opened before either is listed, so they import at once.
    if (!scripts_.empty()) scripts_.front().spawn_for_listing();
  }

  [[nodiscard]] Script& operator[](std::size_t script) { return scripts_[script]; }
  [[nodiscard]] Place place_of(const CaseId& id) const { return places_.at(id); }
  /// Whether the script that a launch will need is known before it opens a case.
  [[nodiscard]] bool is_single() const { return scripts_.size() == 1; }

  const protocol::Hello& hello() {
    if (!hello_) list();
    return *hello_;
  }

  [[nodiscard]] protocol::DeviceFound device() const {
    const auto found =
        std::ranges::find_if(scripts_, [](auto& s) { return s.device().has_value(); });
    return found != scripts_.end() ? *found->device()
                                   : protocol::DeviceFound{{}, "no script began"};
  }

  /// A script that dies on its way would be started again for each later case, and die again.
  void require_reachable(Place place) {
    const bool lies_beyond = dead_end_ && place.script == dead_end_->place.script &&
                             place.index > dead_end_->place.index;
    if (!lies_beyond) dead_end_.reset();
    if (!dead_end_ || dead_end_->deaths < 2) return;
    dead_end_->place = place;
    throw protocol::CaseEnded(dead_end_->why);
  }
  void note_death(Place place, const protocol::CaseEnded& why) {
    dead_end_ = {place, why, dead_end_ ? dead_end_->deaths + 1 : 1};
  }
  void note_arrival() { dead_end_.reset(); }

 private:
  void list() {
    protocol::Hello hello{"", {"gpu", "script"}};
    for (std::size_t i = 0; i < scripts_.size(); ++i) {
      for (auto next = i + 1; next < std::min(i + kImportsAtOnce, scripts_.size()); ++next) {
        scripts_[next].spawn_for_listing();
      }
      scripts_[i].list();
      add_cases(i, hello.cases);
    }
    if (hello.cases.empty() && !scripts_.empty()) {
      throw Error(
          "{}: it called no timing function that warpwatch knows. Name its own with "
          "--intercept MODULE:FUNCTION, or use `trace`; see docs/scripts.md",
          label_);
    }
    hello_ = std::move(hello);
    if (is_single() && settings_.purpose != conductor::Purpose::list) scripts_[0].spawn();
  }

  void add_cases(std::size_t which, std::vector<protocol::CaseInfo>& all) {
    const auto& script = scripts_[which];
    const auto& module = script.module();
    auto cases = script.cases();
    name_last_calls(cases);
    for (auto& info : cases) {
      if (!module.empty()) info.id.name = module + '.' + info.id.name;
      info.open_timeout = kScriptCompileSeconds;
    }
    if (script.failure() && settings_.purpose == conductor::Purpose::list) {
      // A list has no place for the reason.
      const auto why =
          fmt::format("{}: {}", module.empty() ? label_ : module, script.failure()->what());
      if (is_single() && cases.empty()) throw Error("{}", why);
      log::say(why);
    }
    if (script.failure()) {
      // By these names a comparison knows that it stands for the cases that were not reached.
      cases.push_back({.id = {.name = module.empty() ? "(script)" : module},
                       .needs_gpu = false,
                       .hides_others = true});
    }
    for (std::size_t i = 0; i < cases.size(); ++i) places_[cases[i].id] = {which, i};
    all.insert(all.end(), cases.begin(), cases.end());
  }

  struct DeadEnd {
    Place place;
    protocol::CaseEnded why;
    int deaths = 0;  ///< In a row. One may be chance.
  };

  const conductor::Settings& settings_;
  std::string label_;
  std::deque<Script> scripts_;
  std::optional<protocol::Hello> hello_;
  std::map<CaseId, Place> places_;
  std::optional<DeadEnd> dead_end_;
};

class ScriptWorker final : public conductor::Worker {
 public:
  explicit ScriptWorker(std::shared_ptr<ScriptSet> scripts) : scripts_(std::move(scripts)) {}

  using Worker::ask;

  void allow(double seconds) override {
    allowed_ = seconds;
    if (process_) process_->worker->allow(seconds);
  }

  protocol::Hello hello() override { return scripts_->hello(); }

  protocol::DeviceFound ask(const protocol::FindDevice& request) override {
    device_ = request;
    return scripts_->device();
  }

  protocol::Started ask(const protocol::Start& request) override {
    start_ = request;
    // This may be another thread than the main one, where no process can be begun.
    if (!scripts_->is_single() || !(*scripts_)[0].is_spawned()) return {};
    begin(0);
    try {
      // Its way to the first case loads libraries and kernels, which two sides can do at once.
      if (!script().cases().empty()) run_on_to({});
    } catch (const protocol::CaseEnded&) {
      process_.reset();  // If the cause lasts, the first case to be opened reports it.
    }
    return {};
  }

  protocol::Started ask(const protocol::Share& /*request*/) override {
    throw Error("a script has no catalog");
  }

  protocol::Opened ask(const protocol::Open& request) override {
    const auto place = scripts_->place_of(request.id);
    const auto& script = (*scripts_)[place.script];
    if (place.index == script.cases().size()) throw protocol::CaseEnded(*script.failure());
    go_to(place);
    result_ = {};
    auto own = request;
    own.id = script.cases()[place.index].id;
    process_->worker->allow(allowed_);
    return process_->worker->ask(own);
  }

  protocol::Round ask(const protocol::TimeRound& request) override {
    auto round = process_->worker->ask(request);
    if (!request.warm_up) std::ranges::copy(round.samples, std::back_inserter(result_.samples));
    return round;
  }

  protocol::Closed ask(const protocol::Close& request) override {
    auto closed = process_->worker->ask(request);
    result_.kernels = closed.kernels;
    if (process_->reports && reached_ == script().cases().size()) finish_report();
    return closed;
  }

 private:
  Script& script() { return (*scripts_)[script_]; }

  void begin(std::size_t which) {
    script_ = which;
    reached_ = 0;
    result_ = {};
    process_ = script().take();
    if (start_.use_gpu) process_->worker->ask(device_);
    process_->worker->ask(start_);
  }

  [[nodiscard]] bool can_reach(Place place) const {
    if (!process_ || script_ != place.script || reached_ > place.index + 1) return false;
    return !process_->reports || place.index <= reached_;
  }

  void go_to(Place place) {
    scripts_->require_reachable(place);
    if (can_reach(place) && reached_ > 0) {
      try {
        return run_on_to(place);
      } catch (const protocol::CaseEnded&) {
        // An earlier case's calls may be at fault, and a fresh process passes them by.
        process_.reset();
      }
    }
    try {
      while (!can_reach(place)) {
        process_.reset();
        begin(place.script);
      }
      run_on_to(place);
    } catch (const protocol::CaseEnded& why) {
      if (why.cause != Cause::benchmark) scripts_->note_death(place, why);
      throw;
    }
  }

  void run_on_to(Place place) {
    if (reached_ == place.index + 1) return;
    if (!run_on(script().cases()[place.index].id).at) {
      throw protocol::CaseEnded(Status::failed,
                                "the script ended without reaching this case again. Its loops and "
                                "arguments must be the same in every run, whatever the times are");
    }
    reached_ = place.index + 1;
    scripts_->note_arrival();
  }

  protocol::Reached run_on(std::optional<CaseId> until) {
    result_.until = std::move(until);
    process_->worker->allow(script().step_limit());
    return process_->worker->ask(std::exchange(result_, {}));
  }

  /// Lets the script print and save what it has been given.
  void finish_report() {
    try {
      while (run_on({}).at) {
      }
    } catch (const protocol::CaseEnded& why) {
      if (!script().failure()) log::say(fmt::format("after its last case, {}", why.what()));
    }
    process_.reset();
  }

  std::shared_ptr<ScriptSet> scripts_;
  protocol::FindDevice device_;
  protocol::Start start_;
  double allowed_ = os::kForever;

  std::unique_ptr<ScriptProcess> process_;
  std::size_t script_ = 0;
  std::size_t reached_ = 0;  ///< How many cases the process has come to. It stands at the last.
  protocol::Next result_;    ///< What the script is to be told of that case.
};

}  // namespace

conductor::WorkerFactory script_workers(conductor::Session& session, std::string label,
                                        std::deque<Script> scripts) {
  return [set = std::make_shared<ScriptSet>(session, std::move(label), std::move(scripts))] {
    if (set->is_single()) (*set)[0].spawn();
    return std::make_unique<ScriptWorker>(set);
  };
}

}  // namespace warpwatch::adapters
