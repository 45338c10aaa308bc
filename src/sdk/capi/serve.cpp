#include "sdk/capi/boundary.hpp"
#include "sdk/worker/server.hpp"

namespace {

warpwatch::worker::Reach reach_case;

const char* lend_request(const std::optional<warpwatch::protocol::Next>& next) {
  using namespace warpwatch;
  return next ? capi::lend(protocol::encode(protocol::Request(*next))) : nullptr;
}

}  // namespace

int warpwatch_serve(const char* socket, const char* suite, const warpwatch_case* cases,
                    size_t count, warpwatch_step open) {
  using namespace warpwatch;
  return capi::guarded([&] {
    worker::work(socket, suite, capi::registry_of({cases, count}, open), capi::shared_device);
  });
}

int warpwatch_connect(const char* socket, const char** next) {
  using namespace warpwatch;
  return capi::guarded([&] {
    auto launch = worker::connect_script(socket, capi::shared_device);
    reach_case = std::move(launch.reach);
    *next = lend_request(launch.first);
  });
}

int warpwatch_reach(const warpwatch_case* cases, size_t count, warpwatch_step open,
                    const char** next) {
  using namespace warpwatch;
  return capi::guarded([&] {
    if (!reach_case || count > 1) throw Error("connect first, and then reach one case at a time");
    *next = lend_request(reach_case(capi::registry_of({cases, count}, open)));
  });
}

int warpwatch_find_gpu(int device) {
  return warpwatch::capi::guarded([&] { warpwatch::capi::shared_device(device); });
}
