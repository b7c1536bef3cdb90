#pragma once

#include <functional>
#include <memory>
#include <string>

#include "baselines/matrix.hpp"
#include "core/thread_pool.hpp"

namespace locusfit {

enum class Method { Ridge, ElasticNet, Forest, Tree, Boosted, Neighbours, Dense, GappedSvm };

/// What one fit learns from. Both classes are present.
struct Examples {
  Rows rows;
  std::span<const std::uint8_t> labels;  // Of every row of the learner's matrix.
};

/// Scores some rows under each of the settings that were fitted: [settings, rows]. Scores are
/// logits, or an SVM's margins. For one thread at a time, and only while its learner lives.
using Predictor = std::function<Matrix(const Matrix& features, Rows rows)>;

/// One method on one matrix of features, with the settings that tuning chooses from.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Such as "depth=3 rounds=200".
  [[nodiscard]] virtual std::vector<std::string> settings() const = 0;

  /// Fits a range of the settings, which share what work they can. Safe from any thread.
  [[nodiscard]] virtual Predictor fit(const Examples& examples, Range wanted) const = 0;
};

/// Module "learners" (see core/module.hpp). The caller owns the learner, and `features` must
/// outlive it. The threads are for work that all fits share. They are not the caller's ThreadPool,
/// because a wake-up of std::atomic does not cross from a module to the program.
extern "C" Learner* locusfit_new_learner(Method method, const Matrix& features, int threads);

}  // namespace locusfit
