#include "measure/conductor/worker_suite.hpp"

#include <algorithm>
#include <deque>

#include "core/text/log.hpp"
#include "measure/conductor/catalog.hpp"
#include "measure/conductor/result_checks.hpp"
#include "measure/conductor/result_pool.hpp"
#include "measure/conductor/socket_worker.hpp"

namespace warpwatch::conductor {
namespace {

/// One of the implementations that are open in a worker. The others' turns don't use up its time.
class ImplRounds final : public RoundSource {
 public:
  ImplRounds(Worker& worker, std::string impl, double limit)
      : worker_(worker), impl_(std::move(impl)), limit_(limit) {}

  protocol::Round ask(const protocol::TimeRound& request) override {
    worker_.allow(limit_);
    auto named = request;
    named.impl = impl_;
    return worker_.ask(named);
  }
  protocol::Closed ask(const protocol::Close& request) override {
    worker_.allow(limit_);
    return worker_.ask(request);
  }

 private:
  Worker& worker_;
  std::string impl_;
  double limit_;
};

}  // namespace

WorkerSuite::WorkerSuite(Session& session, Program program, WorkerFactory factory)
    : session_(session), program_(std::move(program)), factory_(std::move(factory)) {}

WorkerSuite::WorkerSuite(Session& session, const Program& program)
    : WorkerSuite(session, program,
                  socket_workers(child_processes(program.command, session.output()))) {}

double WorkerSuite::default_timeout() const {
  // A short limit is meant for hung kernels, not for starting CUDA.
  return std::max(kDefaultTimeout, session_.settings.timeout.value_or(0));
}

void WorkerSuite::spawn() {
  if (worker_) return;
  worker_ = factory_();
  stage_ = Stage::spawned;
}

void WorkerSuite::greet() {
  spawn();
  if (stage_ != Stage::spawned) return;
  worker_->allow(default_timeout());
  auto hello = worker_->hello();
  stage_ = Stage::greeted;
  if (!order_) learn_cases(std::move(hello));
}

void WorkerSuite::learn_cases(protocol::Hello hello) {
  finds_devices_ = hello.capabilities.contains("gpu");
  ordered_ = hello.capabilities.contains("script");
  const auto& settings = session_.settings;
  std::vector<CaseId> order;
  for (auto& [info, refusal] :
       choose_impls(std::move(hello.cases), impl_words(settings.selection))) {
    CaseId id{program_.suite.empty() ? hello.suite : program_.suite, info.id.name, info.id.params};
    const bool hides_selected = info.hides_others && (!settings.shard || settings.shard(id));
    if (!settings.selects(id) && !hides_selected) continue;
    if (!cases_.emplace(id, Case{std::move(info), {settings.timer, settings.cache}, refusal})
             .second) {
      throw Error("{}: the case {} is defined twice", program_.label, to_string(id));
    }
    order.push_back(std::move(id));
  }
  order_ = std::move(order);
}

std::vector<CaseId> WorkerSuite::cases() {
  try {
    if (!order_) greet();
  } catch (const protocol::CaseEnded& why) {
    end();
    throw Error("{}: {}", program_.label, why.what());
  }
  return *order_;
}

void WorkerSuite::start() {
  greet();
  if (stage_ == Stage::started) return;
  const bool wants_gpu =
      std::ranges::any_of(cases_, [](const auto& entry) { return entry.second.info.needs_gpu; });
  worker_->allow(default_timeout());
  // Host cases ask once too, so that the machine has one name whichever cases are selected.
  if (wants_gpu || !device_) {
    auto found = finds_devices_
                     ? worker_->ask(protocol::FindDevice{session_.settings.device.value_or(0)})
                     : protocol::DeviceFound{{}, "the program was built without a CUDA toolkit"};
    if (!found.gpu && (gpu() || (wants_gpu && session_.settings.device))) {
      throw protocol::CaseEnded(Status::failed, "no GPU: " + found.absence, Cause::no_gpu);
    }
    device_ = std::move(found);
  }
  const bool use_gpu = wants_gpu && gpu();
  if (use_gpu) session_.claim(*gpu());
  worker_->ask(protocol::Start{use_gpu});
  stage_ = Stage::started;
}

double WorkerSuite::time_limit(const Case& known) const {
  return session_.settings.timeout.value_or(known.info.timeout.value_or(kDefaultTimeout));
}

WorkerSuite::Case& WorkerSuite::prepare_case(const CaseId& id) {
  start();
  auto& known = cases_.at(id);
  if (known.refusal) throw protocol::CaseEnded(*known.refusal);
  if (known.info.needs_gpu && !gpu()) {
    throw protocol::CaseEnded(Status::skipped, "no GPU: " + device_->absence, Cause::no_gpu);
  }
  const auto& chosen = session_.settings.timeout;
  worker_->allow(chosen.value_or(known.info.open_timeout.value_or(time_limit(known))));
  return known;
}

void WorkerSuite::share(const CaseId& id) {
  if (sharing_) return;
  const auto& known = prepare_case(id);
  // A short limit is meant for hung kernels, not for making operands and a reference.
  worker_->allow(
      std::max({default_timeout(), time_limit(known), known.info.open_timeout.value_or(0)}));
  worker_->ask(protocol::Share{without_impl(known.info.id), session_.settings.cache});
  sharing_ = true;
}

void WorkerSuite::unshare() {
  if (!std::exchange(sharing_, false)) return;
  worker_->allow(default_timeout());
  worker_->ask(protocol::Close{});
}

CaseMeasurement WorkerSuite::open(const CaseId& id) {
  auto& known = prepare_case(id);
  const double limit = time_limit(known);
  if (sharing_) known.turns = std::make_shared<ImplRounds>(*worker_, impl_of(id), limit);
  CaseMeasurement measurement(sharing_ ? *known.turns : *worker_, id,
                              worker_->ask(protocol::Open{known.info.id, known.method, compared_}),
                              known.info.needs_gpu ? gpu() : std::nullopt);
  if (known.info.open_timeout) worker_->allow(limit);
  known.method = measurement.method();
  known.repeatable = known.repeatable.value_or(true) && measurement.is_repeatable();
  return measurement;
}

Result WorkerSuite::stopped(const CaseId& id, const protocol::CaseEnded& why) {
  const bool goes_on = worker_ && stage_ == Stage::started &&
                       (why.status != Status::failed || (!sharing_ && worker_->recover()));
  if (!goes_on) end();
  return why.result(id);
}

void WorkerSuite::end() {
  worker_.reset();
  sharing_ = false;
}

void WorkerSuite::force_method(const CaseId& id, const protocol::Method& method) {
  cases_.at(id).method = method;
}

std::optional<Gpu> WorkerSuite::gpu() const { return device_ ? device_->gpu : std::nullopt; }

bool WorkerSuite::run_pass(const CaseId& id, Pass& pass) {
  auto& method = cases_.at(id).method;
  const auto for_timing = std::exchange(method, pass.method());
  std::exception_ptr failure;
  try {
    auto measurement = open(id);
    pass.run(measurement);
    measurement.finish();
  } catch (const protocol::CaseEnded&) {
    failure = std::current_exception();
  }
  method = for_timing;
  end();
  if (failure) std::rethrow_exception(failure);
  return true;
}

void WorkerSuite::launch(const Wanted& wanted, const Deliver& deliver) {
  auto ids = cases();
  std::erase_if(ids, std::not_fn(wanted));
  // What a case inherits from the one before it then varies, and so shows in its interval.
  if (launches_++ > 0 && !ordered_) std::shuffle(ids.begin(), ids.end(), std::mt19937(launches_));
  std::optional<protocol::CaseEnded> unstartable;
  struct Turn {
    CaseId id;
    int done = 0;
    WarmUp warm_up = WarmUp::sustained;
  };
  std::deque<Turn> turns;
  for (auto& id : ids) turns.push_back({std::move(id)});
  for (std::size_t i = 0; !turns.empty(); ++i) {
    auto [id, done, warm_up] = std::move(turns.front());
    turns.pop_front();
    log::show({fmt::format("launch {}", launches_), i, i + 1 + turns.size(), to_string(id)});
    try {
      if (unstartable) throw protocol::CaseEnded(*unstartable);
      auto measurement = this->open(id);
      measurement.warm_up(warm_up);
      measurement.sample();
      auto results = measurement.finish();
      const bool may_repeat = repeating_ && repeats(id);
      if (may_repeat) mark_process(results, launches_ - 1);
      if (const auto& failure = cases_.at(id).failure_again; failure && !results.empty()) {
        results[0].warnings.push_back(failed_repeat_warning(*failure));
      }
      deliver(std::move(results));
      if (!may_repeat || ++done == kMostRepeats || !wanted(id)) continue;
      // A case that has brought the GPU to its power cap goes on while it is there.
      if (measurement.is_power_hungry()) {
        turns.push_front({id, done, WarmUp::brief});
      } else {
        turns.push_back({id, done});
      }
    } catch (const protocol::CaseEnded& why) {
      if (stage_ != Stage::started) unstartable = why;
      auto result = stopped(id, why);
      // A benchmark need not bear being set up twice. A fresh process will show a real failure.
      if (done == 0) {
        deliver({std::move(result)});
      } else {
        cases_.at(id).repeatable = false;
        cases_.at(id).failure_again = why.what();
      }
    }
  }
  end();
}

}  // namespace warpwatch::conductor
