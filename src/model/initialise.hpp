#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "model/plan.hpp"

namespace locusfit {

/// Weights are uniform within a bound that the scheme takes from the fan-in and fan-out.
enum class Initialisation {
  Torch,   // 1 / sqrt(in), or 1 / sqrt(units) for an LSTM; biases too.
  Glorot,  // sqrt(6 / (in + out)); zero biases, but 1 for an LSTM's forget gate.
  He       // sqrt(6 / in) before a ReLU, otherwise as Glorot.
};

/// `priors` has each label's share of positive targets. The output bias starts at its log-odds, so
/// that a rare label does not spend the first epochs learning that it is rare.
std::vector<float> initial_parameters(const Plan& plan, Initialisation scheme, RandomKey key,
                                      std::span<const double> priors);

}  // namespace locusfit
