#pragma once

#include "analysis/diagnosis/diagnosis.hpp"

namespace warpwatch::diagnosis {

/// One side's results of a case: the cost that changed, and the `time` that has its kernels.
struct CostResults {
  const Result& cost;
  const Result& time;
};

/// Why a call's `host_time` or `device_memory` changed. No kernel's code has a part in those, so
/// this goes by the launches, and by the Python functions that a profile has shared the cost among.
Diagnosis diagnose_cost(CostResults base, CostResults head);

}  // namespace warpwatch::diagnosis
