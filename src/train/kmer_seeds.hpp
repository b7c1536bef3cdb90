#pragma once

#include <span>

#include "data/shard_set.hpp"
#include "model/plan.hpp"

namespace locusfit {

/// Sets the first layer's kernels to detect the words that best tell positive from negative
/// training windows, with one mismatch allowed.
///
/// From random kernels, which motifs a small data set yields before it is learnt by heart depends
/// on the seed. Kernels for which no telling word is left stay as they are.
void seed_kernels(const Plan& plan, const ShardSet& training, std::span<float> parameters);

}  // namespace locusfit
