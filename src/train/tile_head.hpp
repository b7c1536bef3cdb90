#pragma once

#include <vector>

#include "data/shard_set.hpp"
#include "model/plan.hpp"

namespace locusfit {

/// Fits SavedModel::tile_head: for each label, a ridge logistic regression of whether a training
/// tile holds a site on each track's highest value in it.
///
/// A per-base loss is spent on placing the clear sites. It learns little about tiles whose tracks
/// hint at a site without showing where, which this sees.
std::vector<float> fit_tile_head(const Plan& plan, const ShardSet& training);

}  // namespace locusfit
