#pragma once

#include <string>

#include "engine/random_case.hpp"

namespace locusfit {

/// Holds an engine to the reference, LibTorch's autograd in fp32 on the CPU: its logits, loss,
/// gradient and updates over a full batch and then a short one. Returns what differs by more than
/// rounding explains, or nothing.
std::string find_deviation(const Plan& plan, const EngineOptions& options, RandomCase& random);

}  // namespace locusfit
