#include "measure/conductor/socket_worker.hpp"

#include <csignal>
#include <fstream>

#include "core/model/units.hpp"
#include "core/os/files.hpp"
#include "measure/protocol/channel.hpp"

namespace warpwatch::conductor {
namespace {

/// How long a worker that is told to leave gets for its exit handlers and its wrapper's.
constexpr double kLeavingSeconds = 3;
/// How long a hung worker gets to write its stack.
constexpr double kStackSeconds = 0.2;

/// Without the frames of our Python package, and Python's list of all its extension modules.
std::string read_stack(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string stack;
  for (std::string line; stack.size() < 4000 && std::getline(file, line);) {
    const bool ours = line.starts_with("  File ") && line.find("/warpwatch/_") != std::string::npos;
    if (ours || line.empty() || line.starts_with("Extension modules:")) continue;
    stack += stack.empty() ? line : '\n' + line;
  }
  return stack;
}

class SocketWorker final : public Worker {
 public:
  explicit SocketWorker(const StartProcess& start)
      : listener_(folder_.path() / "socket"), process_(start(folder_.path() / "socket")) {}

  ~SocketWorker() override {
    channel_.reset();
    if (!answering_) return;
    try {
      // Closing the channel asks the worker to leave.
      process_->wait(os::now() + kLeavingSeconds, -1);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is killed next.
    }
  }

  void allow(double seconds) override {
    allowed_ = left_ = seconds;
    if (channel_) process_->clear_log();
  }

  protocol::Hello hello() override {
    await(listener_.descriptor(), os::now() + left_);
    channel_ = listener_.accept();
    auto hello = reply<protocol::Hello>();
    may_recover_ = hello.capabilities.contains("recover");
    return hello;
  }

  protocol::DeviceFound ask(const protocol::FindDevice& request) override {
    return exchange<protocol::DeviceFound>(request);
  }
  protocol::Started ask(const protocol::Start& request) override {
    return exchange<protocol::Started>(request);
  }
  protocol::Started ask(const protocol::Share& request) override {
    return exchange<protocol::Started>(request);
  }
  protocol::Opened ask(const protocol::Open& request) override {
    auto opened = exchange<protocol::Opened>(request);
    const auto& method = opened.method;
    if (method.timer == Timer::host || (!method.gated && method.host_gaps)) {
      process_->note_host_timing();
    }
    return opened;
  }
  protocol::Round ask(const protocol::TimeRound& request) override {
    return exchange<protocol::Round>(request);
  }
  protocol::Closed ask(const protocol::Close& request) override {
    return exchange<protocol::Closed>(request);
  }
  protocol::Reached ask(const protocol::Next& request) override {
    return exchange<protocol::Reached>(request);
  }

  bool recover() override {
    if (!may_recover_ || !answering_) return false;
    try {
      allow(kLeavingSeconds);
      exchange<protocol::Recovered>(protocol::Recover{});
      return true;
    } catch (const protocol::CaseEnded&) {
      return false;
    }
  }

 private:
  template <class Reply>
  Reply exchange(const protocol::Request& request) {
    channel_->send(protocol::encode(request));
    return reply<Reply>();
  }

  template <class Reply>
  Reply reply() {
    answering_ = false;
    const double deadline = os::now() + left_;
    try {
      std::optional<std::string> line;
      while (!(line = channel_->take_line())) {
        await(channel_->descriptor(), deadline);
        if (!channel_->receive()) await(-1, deadline);
      }
      left_ = deadline - os::now();
      answering_ = true;
      return protocol::decode<Reply>(*line);
    } catch (const Error& error) {
      fail(fmt::format("sent something that cannot be used: {}", error.what()));
    }
  }

  void await(int descriptor, double deadline) {
    const auto event = process_->wait(deadline, descriptor);
    if (event == os::Process::Event::readable) return;
    if (event == os::Process::Event::ended) fail(process_->ending().describe());
    if (exists(stack_file())) {
      // A process ignores this signal unless it has asked for it, so a wrapper comes to no harm.
      process_->signal(SIGURG);
      process_->wait(os::now() + kStackSeconds, -1);
    }
    fail(os::describe_timeout(allowed_), Cause::timeout);
  }

  [[nodiscard]] std::filesystem::path stack_file() const {
    return (folder_.path() / "socket").concat(protocol::kStackEnding);
  }

  [[noreturn]] void fail(std::string_view what, Cause cause = Cause::crash) const {
    if (const auto stack = read_stack(stack_file()); !stack.empty()) {
      throw protocol::CaseEnded(Status::failed,
                                fmt::format("the program {}: {:.4000}", what, stack), cause);
    }
    const auto hint = channel_
                          ? ""
                          : " before it spoke to warpwatch (any other CUDA program needs "
                            "`trace`, or `compare --trace`; a library needs `compare --static`)";
    throw protocol::CaseEnded(
        Status::failed, os::describe_failure(fmt::format("{}{}", what, hint), process_->log()),
        cause);
  }

  os::TempDir folder_;
  protocol::Listener listener_;
  std::unique_ptr<WorkerProcess> process_;
  std::optional<protocol::Channel> channel_;
  double allowed_ = os::kForever;
  double left_ = os::kForever;
  bool answering_ = false;
  bool may_recover_ = false;
};

}  // namespace

WorkerFactory socket_workers(StartProcess start) {
  return [start = std::move(start)] { return std::make_unique<SocketWorker>(start); };
}

}  // namespace warpwatch::conductor
