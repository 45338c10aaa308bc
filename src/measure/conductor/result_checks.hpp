#pragma once

#include "core/model/run.hpp"

namespace warpwatch::conductor {

/// Sets a time's share of the device's peak, and warns of throttling and of impossible rates.
void check_against_device(Result& time, const Gpu& gpu, std::optional<double> peak_flops);

Warning unsettled_warning();
Warning failed_repeat_warning(const std::string& reason);

}  // namespace warpwatch::conductor
