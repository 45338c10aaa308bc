#pragma once

#include <memory>
#include <span>

#include "measure/conductor/session.hpp"
#include "measure/conductor/suite.hpp"

// Measures one side by itself, as `warpwatch run` does, and decides how many launches a case gets.
namespace warpwatch::single {

struct Measured {
  Run run;
  bool interrupted = false;  ///< The run holds what was measured until then.

  /// What a command that measured this exits with.
  [[nodiscard]] Exit exit() const;
};

/// Measures each case in `launches` processes. By default it makes three launches, in one process
/// where that is as good, and then more until the interval is tight or the budget is spent.
Measured measure(conductor::Session& session, const conductor::Suites& suites,
                 std::optional<int> launches = {});

}  // namespace warpwatch::single
