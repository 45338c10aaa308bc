#pragma once

#include "analysis/compare/evidence.hpp"

namespace warpwatch::compare {

/// For two sides that ask the same of the GPU: their difference, if it is within the threshold,
/// rules out twice that, and owes nothing to slow calls. One pair can show that, since a least
/// deviation of pairs is assumed. A time `on_host` goes by its launches' lower quartiles.
std::optional<Evidence> agreement(const Launches& launches, double threshold, bool on_host);

}  // namespace warpwatch::compare
