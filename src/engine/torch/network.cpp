// The torch engine on the CPU. It runs the passes that a GPU runs, on batches packed the same way.

#include <algorithm>

#include "core/module.hpp"
#include "engine/modules.hpp"

namespace locusfit {
namespace {

class TorchNetwork final : public Network {
 public:
  TorchNetwork(const Plan& plan, Passes* passes) : plan_(plan), passes_(passes) {}

  void use(std::span<const float> parameters) override { parameters_ = parameters.data(); }

  void predict(const Batch& batch, std::span<float> logits) override {
    passes_->predict(pack(batch, false), parameters_, logits.data());
  }

  double differentiate(const Batch& batch, std::span<float> gradient) override {
    double loss = 0;
    passes_->differentiate(pack(batch, true), parameters_, gradient.data(), &loss);
    return loss;
  }

 private:
  PackedBatch pack(const Batch& batch, bool training) {
    BatchLayout layout(plan_, training);
    layout.grow_for(batch);
    block_.resize(std::max(block_.size(), layout.bytes()));
    layout.pack(batch, block_.data());
    return layout.view(block_.data());
  }

  const Plan& plan_;
  std::unique_ptr<Passes> passes_;
  const float* parameters_ = nullptr;
  std::vector<std::byte> block_;
};

}  // namespace

std::unique_ptr<Network> make_torch_network(const Plan& plan, Precision precision, int threads) {
  // LibTorch looks for its CUDA half only once, so that must be loaded before any use of it.
  if (survey_gpus().obstacle.empty()) module_symbol("torch_cuda", "locusfit_new_torch_launcher");
  const auto create = LOCUSFIT_MODULE_FUNCTION("torch", locusfit_new_torch_passes);
  return std::make_unique<TorchNetwork>(plan, create(plan, precision, threads, std::nullopt));
}

}  // namespace locusfit
