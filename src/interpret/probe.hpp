#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/log.hpp"
#include "core/thread_pool.hpp"
#include "data/encoder.hpp"
#include "engine/engine.hpp"
#include "store/model_file.hpp"

namespace locusfit {

/// One thread's way into one network at its first layer.
class NetworkProbe {
 public:
  /// The model must outlive the probe. `data` is what it reads.
  NetworkProbe(const SavedModel& model, const Schema& data);

  [[nodiscard]] const SavedModel& model() const { return model_; }
  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] const Stage& first_stage() const { return engine_.plan().stages().front(); }
  /// The model's score is the mean over this many: the forward strand, then the reverse.
  [[nodiscard]] int strands() const { return model_.both_strands ? 2 : 1; }

  /// A batch of one window.
  [[nodiscard]] Batch input(const Shard& shard, std::size_t row, bool reversed) const;

  /// The weights of one strand's logits in the model's score; `focus` is from `focus_weights`.
  [[nodiscard]] std::vector<float> logit_weights(std::span<const float> focus, std::size_t label,
                                                 bool reversed) const;

 private:
  const SavedModel& model_;
  Engine engine_;
  Encoder encoder_;
};

/// Calls `body(probe, window)` for `count` windows. Each thread has a probe of its own and takes a
/// window at a time, whose values then stay in its cache.
template <typename Body>
void probe_windows(const SavedModel& model, const Schema& data, std::size_t count, ThreadPool& pool,
                   ProgressBar& progress, const Body& body) {
  std::atomic<std::size_t> next = 0;
  pool.run([&](int) {
    NetworkProbe probe(model, data);
    for (std::size_t window = next++; window < count; window = next++) {
      body(probe, window);
      progress.advance(1);
    }
  });
}

}  // namespace locusfit
