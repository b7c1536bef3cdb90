#pragma once

#include <vector>

#include "core/thread_pool.hpp"
#include "interpret/windows.hpp"
#include "motifs/motif.hpp"
#include "store/model_file.hpp"

namespace locusfit {

struct KernelMotif {
  /// Of its best match in each positive window, where that is above half of the best of all.
  /// Without sites if the kernel is dead: no positive window activates it.
  Motif motif;
  /// The gradient of the model's logit times the kernel's activations, summed over a window and
  /// averaged over the positive windows.
  double gradient_in_positives = 0;
  /// That less the same in the negatives, so that a kernel gains nothing by firing everywhere.
  double gradient_importance = 0;
  /// Its highest activation in a window: the positives' mean over the negatives'.
  double activation_ratio = 0;
};

/// Every first-layer kernel that reads bases, member by member. The windows have one label, which
/// is the model's `label`.
std::vector<KernelMotif> survey_kernels(const Ensemble& model, const Windows& windows,
                                        std::size_t label, ThreadPool& pool);

}  // namespace locusfit
