#pragma once

#include "engine/backend.hpp"
#include "engine/packed_batch.hpp"

namespace locusfit {

/// A ModelState and its gradient, each [parameter count].
struct StateArrays {
  float* parameters;
  float* gradient;
  float* mean;
  float* variance;
  float* average;  // Null if none is kept.
};

/// A Plan's passes over memory that the caller owns, on one device.
///
/// `predict` and `differentiate` are fit for a CUDA graph: they never bring a value to the host,
/// and called again with the same arguments they ask the device for the very same work.
class Passes {
 public:
  virtual ~Passes() = default;

  /// `logits` is [batch.size, outputs, labels].
  virtual void predict(const PackedBatch& batch, const float* parameters, float* logits) = 0;
  /// Overwrites `gradient`, and adds to `*loss`.
  virtual void differentiate(const PackedBatch& batch, const float* parameters, float* gradient,
                             double* loss) = 0;
  virtual void update(const AdamStep& step, const StateArrays& state) = 0;
};

}  // namespace locusfit
