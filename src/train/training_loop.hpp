#pragma once

#include "data/loader.hpp"
#include "train/config.hpp"
#include "train/replica.hpp"

namespace locusfit {

/// Windows like those of the architecture's paper, without tracks, for when there is no data.
Schema paper_schema(const ModelSettings& model);

/// The windows with only the tracks that `config`'s model reads; null if that is all of them.
/// `windows` must outlive the result.
std::unique_ptr<ShardSet> with_listed_tracks(const RunConfig& config, const ShardSet& windows);

/// The model that `config` describes, for data of this kind.
Plan plan_model(const RunConfig& config, const Schema& schema);

/// Random weights, or those of `config.start_from`.
ModelState initial_state(const RunConfig& config, const Plan& plan, const ShardSet& training);

/// Takes training steps: all that `train` does between validations, and all that `bench` times.
class TrainingLoop {
 public:
  /// What any rank wants of all ranks after a step.
  struct Wishes {
    bool stop = false;
    bool save = false;
  };

  /// The shards and the world must outlive the loop.
  TrainingLoop(const RunConfig& config, const Plan& plan, ModelState state,
               const ShardSet& training, const World& world);

  [[nodiscard]] const EngineOptions& options() const { return options_; }
  [[nodiscard]] const Loader& loader() const { return loader_; }
  [[nodiscard]] Replica& replica() { return replica_; }

  /// Collective. Returns the union of the ranks' wishes, so that they act on them at one step.
  Wishes step(int epoch, std::size_t step, Wishes mine);

 private:
  const World& world_;
  AdamSettings adam_;
  EngineOptions options_;
  Replica replica_;
  Loader loader_;
};

}  // namespace locusfit
