#include "sdk/worker/server.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/error.hpp"
#include "core/model/warning_kinds.hpp"
#include "sdk/worker/case_sequence.hpp"
#include "sdk/worker/connect.hpp"
#include "sdk/worker/open_case.hpp"
#include "sdk/worker/sampler.hpp"

namespace warpwatch::worker {
namespace {

bool gpu_started = false;

/// Unwinds the benchmark when the conductor has hung up, or has been told of a failure.
struct Leave {};
/// The same after a failure that has not harmed the process, as far as the engine can tell.
struct OrdinaryFailure : Leave {};

using Function = std::function<void(State&)>;

/// A benchmark that is within its state.sweep().
struct Sweep {
  const detail::Definition& definition;
  const detail::OpenCase& shared;
  SharedOperands& shared_operands;
  const Function& each;
  std::map<std::string, Sampler*> open;  ///< By implementation.
};

class Server {
 public:
  Server(protocol::Channel& channel, const Registry& registry, const FindDevice& find_device)
      : channel_(channel), registry_(registry), find_device_(find_device) {}

  [[noreturn]] void run(const std::string& suite) {
    answer([&] { greet(suite); });
    for (;;) {
      try {
        respond(receive());
      } catch (const OrdinaryFailure&) {
        if (!sequence_.end_after_failure()) throw;
      }
    }
  }

  /// Sends a script's message, and answers for the registry's present cases until the next Next.
  std::optional<protocol::Next> pause_script(const std::string& message) try {
    is_script_ = true;
    cases_.clear();
    for (const auto& one : registry_.cases()) cases_.emplace(one.id, one);
    channel_.send(message);
    auto request = receive();
    for (; !std::holds_alternative<protocol::Next>(request); request = receive()) respond(request);
    // The script's own kernels must not pay for our tracing.
    if (gpu_started && device_->tracer() != nullptr) device_->tracer()->record(false);
    return std::get<protocol::Next>(request);
  } catch (const Leave&) {
    return std::nullopt;
  }

 private:
  void respond(const protocol::Request& request) {
    answer([&] { std::visit([this](const auto& one) { handle(one); }, request); });
  }

  template <class Message>
  void send(const Message& message) {
    channel_.send(protocol::encode(message));
  }

  protocol::Request receive() {
    for (;;) {
      if (const auto line = channel_.take_line()) return protocol::decode<protocol::Request>(*line);
      if (!channel_.receive()) throw Leave{};
    }
  }

  template <class Unwinding = OrdinaryFailure>
  [[noreturn]] void fail(const std::string& reason) {
    send(protocol::CaseEnded(Status::failed, reason));
    throw Unwinding{};
  }

  /// The conductor is always waiting while a benchmark's code runs, so a failure can answer it.
  void answer(const std::function<void()>& step) {
    try {
      step();
    } catch (const Leave&) {
      throw;
    } catch (const EndCase& end) {
      if (end.status == Status::failed) fail(end.reason);
      throw;
    } catch (const WrongResult& error) {
      fail<Leave>(error.what());  // A wrong kernel may have written anywhere.
    } catch (const std::exception& error) {
      fail(error.what());
    } catch (...) {
      fail("the benchmark threw something that is not a std::exception");
    }
  }

  void greet(const std::string& suite) {
    protocol::Hello hello{suite, {"gpu", "recover"}};
    for (const auto& one : registry_.cases()) {
      const auto& its = *one.definition;
      const auto impls = impls_of(its);
      protocol::CaseInfo info{one.id, !its.host, its.timeout, its.open_timeout, its.version};
      if (impls.empty()) hello.cases.push_back(info);
      for (const auto& impl : impls) {
        hello.capabilities.insert("sweep");
        info.id = with_impl(one.id, impl);
        info.baseline = impls.front();
        info.accepts = its.accepts;
        hello.cases.push_back(info);
      }
      cases_.emplace(one.id, one);
    }
    send(hello);
  }

  void handle(const protocol::FindDevice& request) {
    try {
      device_ = find_device_(request.index);
      send(protocol::DeviceFound{device_->info()});
    } catch (const Error& error) {
      send(protocol::DeviceFound{std::nullopt, error.what()});
    }
  }

  void handle(const protocol::Start& request) {
    if (request.use_gpu) {
      if (!device_) throw Error("no device was found to start");
      device_->start(gpu::Claim::if_free);
    }
    gpu_started = request.use_gpu;
    const auto is_host = [](const detail::Definition& definition) { return definition.host; };
    if (gpu_started || std::ranges::any_of(registry_.definitions, is_host)) {
      for (const auto setup : registry_.setups) setup();
    }
    send(protocol::Started{});
  }

  void handle(const protocol::Open& request) {
    const auto whole = cases_.find({"", request.id.name, request.id.params});
    if (whole != cases_.end() && !whole->second.definition->catalog) {
      const auto& one = whole->second;
      return in_case(one, [&](detail::OpenCase& open) {
        return run_measured(open, *one.function, *one.definition, request, nullptr);
      });
    }
    share(without_impl(request.id), request.method.cache,
          [&](Sweep& sweep) { return run_rival(sweep, request); });
  }

  void handle(const protocol::Share& request) {
    share(request.id, request.cache, [&](Sweep& sweep) {
      send(protocol::Started{});
      const auto next = next_beside_opens(&sweep);
      if (!std::holds_alternative<protocol::Close>(next))
        throw Error("expected an open or a close");
      return protocol::Closed{};
    });
  }

  void handle(const protocol::TimeRound& /*request*/) { throw Error("no case is open"); }
  void handle(const protocol::Close& /*request*/) { throw Error("no case is open"); }
  void handle(const protocol::Next& /*request*/) { throw Error("this program is no script"); }
  void handle(const protocol::Recover& /*request*/) { send(protocol::Recovered{}); }

  /// What closes a case that ends well, or skips itself.
  static std::string last_reply(const std::function<protocol::Closed()>& run) {
    try {
      return protocol::encode(run());
    } catch (const EndCase& end) {
      if (end.status == Status::failed) throw;
      return protocol::encode(protocol::CaseEnded(end.status, end.reason));
    }
  }

  void in_case(const Case& one, const std::function<protocol::Closed(detail::OpenCase&)>& run) {
    if (!one.definition->host && !gpu_started) throw Error("the GPU was not started");
    auto* const device = one.definition->host ? nullptr : device_.get();
    if (device != nullptr) sequence_.begin(*device, one.id);
    const auto reply = last_reply([&] {
      detail::OpenCase open{one.id.params, device};
      return run(open);
    });
    sequence_.end();
    channel_.send(reply);
  }

  /// Runs a benchmark that has a catalog, and `serve` within its state.sweep().
  void share(const CaseId& id, std::optional<Cache> cache,
             const std::function<protocol::Closed(Sweep&)>& serve) {
    const auto found = cases_.find({"", id.name, id.params});
    if (found == cases_.end() || !found->second.definition->catalog) {
      throw Error("this launch of the program has no such case");
    }
    const auto& definition = *found->second.definition;
    in_case(found->second, [&](detail::OpenCase& open) {
      constexpr const char* kMustSweep = "a benchmark with a catalog must call state.sweep()";
      std::optional<SharedOperands> shared_operands;
      protocol::Closed closed;
      open.serve = [&] { throw Error("{}, and measure the state that this passes", kMustSweep); };
      open.sweep = [&](const Function& each) {
        answer([&] {
          shared_operands.emplace(open.device, open.workload, cache.value_or(definition.cache));
          Sweep sweep{definition, open, *shared_operands, each};
          closed = serve(sweep);
        });
      };
      State state(open);
      (*found->second.function)(state);
      if (!shared_operands) throw Error("{}", kMustSweep);
      return closed;
    });
  }

  protocol::Closed run_rival(Sweep& sweep, const protocol::Open& request) {
    const auto& shared = sweep.shared.workload;
    if (impl_of(request.id).empty() || without_impl(request.id).params != sweep.shared.params) {
      throw Error("{} is no implementation of the open case", to_string(request.id));
    }
    detail::OpenCase open{request.id.params,
                          sweep.shared.device,
                          {.flops = shared.flops,
                           .precision = shared.precision,
                           .bytes = shared.bytes,
                           .metrics = shared.metrics,
                           .warnings = shared.warnings}};
    const auto measured = [&](State& own) {
      sweep.each(own);
      if (!open.workload.body) throw Error("the implementation never called measure()");
    };
    auto closed = run_measured(open, measured, sweep.definition, request, &sweep);
    if (shared.checks.empty() && open.workload.checks.empty()) {
      closed.warnings.push_back({warn::kUnchecked,
                                 "its result was not checked, so a wrong implementation may win. "
                                 "Add state.check(), or in Python a reference."});
    }
    return closed;
  }

  protocol::Closed run_measured(detail::OpenCase& open, const Function& function,
                                const detail::Definition& definition, const protocol::Open& request,
                                Sweep* sweep) {
    auto method = request.method;
    method.timer = method.timer.value_or(definition.timer);
    method.cache = method.cache.value_or(definition.cache);
    auto* const device = open.device;
    auto* const shared_operands = sweep != nullptr ? &sweep->shared_operands : nullptr;
    auto& workload = open.workload;
    std::unique_ptr<Sampler> sampler;
    protocol::Closed closed;
    // It answers for itself, since after a CUDA error the benchmark's destructors may abort.
    open.serve = [&] {
      answer([&] {
        if (shared_operands != nullptr) shared_operands->clear();
        sampler = device != nullptr ? gpu_sampler(*device, workload, definition.build, method,
                                                  shared_operands, request.compared)
                                    : host_sampler(workload, definition.build, shared_operands);
        closed = serve_rounds(*sampler, open, sweep);
        note_other_users(closed);
      });
    };
    State state(open);
    function(state);

    if (!sampler) {
      if (workload.metrics.empty()) throw Error("the benchmark never called state.measure()");
      send(protocol::Opened{{Timer::manual, Cache::hot, false}, 0});
      if (!std::holds_alternative<protocol::Close>(receive())) throw Error("nothing to time");
    }
    for (const auto& metric : workload.metrics) {
      if (!sampler || (metric.metric != "time" && metric.metric != "wall_time")) continue;
      throw Error("the metric \"{}\" needs a name of its own", metric.metric);
    }
    closed.flops = workload.flops;
    closed.bytes = workload.bytes;
    // A benchmark's own metric takes the place of ours.
    std::erase_if(closed.metrics, [&](const Result& ours) {
      return std::ranges::count(workload.metrics, ours.metric, &Result::metric) > 0;
    });
    closed.metrics.insert(closed.metrics.end(), workload.metrics.begin(), workload.metrics.end());
    closed.warnings.insert(closed.warnings.end(), workload.warnings.begin(),
                           workload.warnings.end());
    return closed;
  }

  /// In a sweep, an Open adds a rival, and is over only when that is closed.
  protocol::Request next_beside_opens(Sweep* sweep) {
    for (;;) {
      auto request = receive();
      const auto* open = std::get_if<protocol::Open>(&request);
      if (sweep == nullptr || open == nullptr) return request;
      const auto before = sweep->open;
      channel_.send(last_reply([&] { return run_rival(*sweep, *open); }));
      sweep->open = before;
    }
  }

  protocol::Closed serve_rounds(Sampler& sampler, const detail::OpenCase& open, Sweep* sweep) {
    auto opened = sampler.opened();
    opened.foreign = open.workload.foreign;
    // What a benchmark measures itself may vary with the process.
    opened.repeatable = opened.repeatable && sweep == nullptr && !is_script_ &&
                        !sequence_.is_tuned() &&
                        std::ranges::all_of(open.workload.metrics, &Result::exact);
    if (sweep != nullptr) sweep->open[open.params.at(kImpl)] = &sampler;
    send(opened);
    for (;;) {
      const auto request = next_beside_opens(sweep);
      if (std::holds_alternative<protocol::Close>(request)) return sampler.close();
      const auto* wanted = std::get_if<protocol::TimeRound>(&request);
      if (wanted == nullptr || wanted->samples < 1) throw Error("expected a round or a close");
      const bool named = !wanted->impl.empty();
      if (named && (sweep == nullptr || !sweep->open.contains(wanted->impl))) {
        throw Error("the implementation {} is not open", wanted->impl);
      }
      const auto round = (named ? *sweep->open.at(wanted->impl) : sampler).round(*wanted);
      for (const double time : round.samples) {
        if (!std::isfinite(time) || time < 0) throw Error("the body reported a time of {} s", time);
      }
      send(round);
    }
  }

  void note_other_users(protocol::Closed& closed) {
    if (!sequence_.has_neighbour()) return;
    closed.warnings.push_back(
        {warn::kSharedGpu,
         "another process was running kernels on this GPU, which makes times "
         "longer and noisier. Stop it, or choose another GPU with --device."});
  }

  protocol::Channel& channel_;
  const Registry& registry_;
  const FindDevice& find_device_;
  std::map<CaseId, Case> cases_;
  std::shared_ptr<gpu::Device> device_;
  CaseSequence sequence_;
  bool is_script_ = false;  ///< Its arrays are its own, and stay where they are.
};

}  // namespace

void serve(protocol::Channel& channel, const std::string& suite, const Registry& registry,
           const FindDevice& find_device) {
  try {
    Server(channel, registry, find_device).run(suite);
  } catch (const Leave&) {
    return;
  }
}

void work(const std::string& socket, const std::string& suite, const Registry& registry,
          const FindDevice& find_device) {
  auto channel = connect_to_conductor(socket);
  serve(channel, suite, registry, find_device);
}

ScriptLaunch connect_script(const std::string& socket, FindDevice find_device) {
  struct Parts {
    protocol::Channel channel;
    FindDevice find_device;
    Registry registry{};
    Server server{channel, registry, find_device};
  };
  // It lasts as long as the process, as the device's context and CUPTI must.
  static Parts* parts = nullptr;
  parts = new Parts{connect_to_conductor(socket), std::move(find_device)};
  const protocol::Hello hello{"", {"gpu", "script"}};
  return {parts->server.pause_script(protocol::encode(hello)), [](Registry registry) {
            parts->registry = std::move(registry);
            protocol::Reached reached;
            for (const auto& one : parts->registry.cases()) {
              reached.at = {one.id, !one.definition->host};
            }
            return parts->server.pause_script(protocol::encode(reached));
          }};
}

}  // namespace warpwatch::worker

bool warpwatch::has_gpu() { return worker::gpu_started; }
