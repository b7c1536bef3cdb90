#include "engine/cuda/fused_passes.hpp"

#include <vector>

#include "engine/cuda/loss.hpp"
#include "engine/cuda/operator.hpp"

namespace locusfit::cuda {
namespace {

/// The stages, and all their memory, for one batch size.
class Chain {
 public:
  Chain(const Plan& plan, Context context) : context_(std::move(context)) {
    for (const Stage& stage : plan.stages()) {
      const Stride outputs = Stride{context_.samples} * stage.output.steps * stage.output.channels;
      nodes_.push_back({make_operator(context_, stage), pooling_of(stage),
                        Array<std::int16_t>(context_.training ? outputs : 0, context_.stream)});
    }
    const Shape last = plan.stages().back().output;
    output_ = context_.array(Stride{context_.samples} * last.steps * last.channels);
    d_output_ = context_.for_training(output_.size());
    context_.scratch = context_.array(context_.scratch_size);
    last_ = last;
  }

  [[nodiscard]] int samples() const { return context_.samples; }
  [[nodiscard]] const float* output() const { return output_.data(); }
  [[nodiscard]] float* d_output() const { return d_output_.data(); }

  void forward(const PackedBatch& batch, const float* parameters) const {
    for (std::size_t stage = 0; stage < nodes_.size(); ++stage) {
      nodes_[stage].op->forward(batch, parameters, activation(batch, stage));
    }
  }

  void backward(const PackedBatch& batch, const float* parameters, float* gradient) const {
    Steps d_output = steps_of(d_output_, last_);
    for (std::size_t stage = nodes_.size(); stage-- > 0;) {
      const Operator& op = *nodes_[stage].op;
      kernels::cuda::activate_backward(context_.stream, activation(batch, stage), d_output,
                                       op.d_raw());
      op.backward(batch, parameters, gradient);
      d_output = op.d_input();
    }
  }

 private:
  struct Node {
    std::unique_ptr<Operator> op;
    kernels::Pooling pooling;
    Array<std::int16_t> routes;
  };

  [[nodiscard]] kernels::cuda::Activation activation(const PackedBatch& batch,
                                                     std::size_t stage) const {
    const bool last = stage + 1 == nodes_.size();
    return {.pooling = nodes_[stage].pooling,
            .samples = context_.samples,
            .stage = static_cast<int>(stage),
            .keys = batch.dropout_keys,
            .routes = nodes_[stage].routes.data(),
            .output = last ? steps_of(output_, last_) : nodes_[stage + 1].op->input()};
  }

  Context context_;
  std::vector<Node> nodes_;
  Shape last_;
  Array<float> output_, d_output_;
};

class FusedPasses final : public Passes {
 public:
  FusedPasses(const Plan& plan, Precision precision, cudaStream_t stream)
      : plan_(plan),
        stream_(stream),
        blas_(precision, stream),
        scratch_(kernels::cuda::total_scratch, stream) {}

  void predict(const PackedBatch& batch, const float* parameters, float* logits) override {
    const Chain& chain = chain_for(batch, false);
    chain.forward(batch, parameters);
    read_logits(stream_, plan_, batch.size, chain.output(), logits);
  }

  void differentiate(const PackedBatch& batch, const float* parameters, float* gradient,
                     double* loss) override {
    const Chain& chain = chain_for(batch, true);
    chain.forward(batch, parameters);
    differentiate_loss(stream_, plan_, batch, chain.output(), chain.d_output(), scratch_.data(),
                       loss);
    chain.backward(batch, parameters, gradient);
  }

  void update(const AdamStep& step, const StateArrays& state) override {
    kernels::cuda::adam(stream_, step.update, step.settings.clip_norm,
                        static_cast<int>(plan_.parameter_count()), state.gradient, state.parameters,
                        state.mean, state.variance, state.average, scratch_.data());
  }

 private:
  const Chain& chain_for(const PackedBatch& batch, bool training) {
    std::unique_ptr<Chain>& chain = training ? training_ : predicting_;
    if (!chain || chain->samples() != batch.size) {
      chain.reset();  // First, to make room.
      chain = std::make_unique<Chain>(plan_, Context{blas_, stream_, batch.size, training});
    }
    return *chain;
  }

  const Plan& plan_;
  cudaStream_t stream_;
  Blas blas_;
  Array<double> scratch_;
  std::unique_ptr<Chain> training_;
  std::unique_ptr<Chain> predicting_;
};

}  // namespace

std::unique_ptr<Passes> make_fused_passes(const Plan& plan, Precision precision,
                                          cudaStream_t stream) {
  return std::make_unique<FusedPasses>(plan, precision, stream);
}

}  // namespace locusfit::cuda
