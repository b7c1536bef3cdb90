// The reference engine: every Plan in plain LibTorch operations, differentiated by autograd.

#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv1d.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/max_pool1d.h>
#include <ATen/ops/one_hot.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <map>

#include "engine/torch/module.hpp"
#include "kernels/dropout.hpp"

namespace locusfit {
namespace {

using at::Tensor;

/// A view of `data` that LibTorch only reads.
template <typename T>
Tensor view_of(const T* data, at::IntArrayRef shape) {
  return at::from_blob(const_cast<T*>(data), shape, c10::CppTypeToScalarType<T>::value);
}

/// Activations are [samples, channels, steps].
class TorchNetwork final : public Network {
 public:
  TorchNetwork(const Plan& plan, Precision precision)
      : plan_(plan), type_(precision == Precision::Bf16 ? at::kBFloat16 : at::kFloat) {}

  void use(std::span<const float> parameters) override {
    for (const Stage& stage : plan_.stages()) {
      for (const Block block : {stage.weight, stage.track_weight, stage.recurrent, stage.bias}) {
        if (block.size == 0) continue;
        const auto size = static_cast<std::int64_t>(block.size);
        leaves_[block.offset] = view_of(&parameters[block.offset], {size}).requires_grad_();
      }
    }
  }

  void predict(const Batch& batch, std::span<float> logits) override {
    const c10::NoGradGuard no_gradients;
    for_each_chunk(batch, [&](Range chunk) {
      const Tensor result = logits_of(forward(batch, chunk, false)).contiguous();
      std::copy_n(result.data_ptr<float>(), result.numel(),
                  &logits[chunk.begin * plan_.logits_per_sample()]);
    });
  }

  double differentiate(const Batch& batch, std::span<float> gradient) override {
    double total = 0;
    for_each_chunk(batch, [&](Range chunk) {
      const Tensor loss = loss_of(forward(batch, chunk, true), batch, chunk);
      loss.backward();
      total += loss.item<double>();
    });
    std::ranges::fill(gradient, 0.0F);
    for (auto& [offset, leaf] : leaves_) {
      if (!leaf.grad().defined()) continue;
      std::copy_n(leaf.grad().contiguous().data_ptr<float>(), leaf.numel(), &gradient[offset]);
      leaf.mutable_grad().reset();
    }
    return total;
  }

 private:
  /// Dense tracks take 20 MB a window, so a batch goes through in pieces of bounded size.
  template <typename Body>
  void for_each_chunk(const Batch& batch, const Body& body) const {
    const Stage& first = plan_.stages().front();
    const std::size_t floats = static_cast<std::size_t>(first.input.steps) *
                               std::max(first.input.channels, first.raw.channels);
    const std::size_t size = std::max<std::size_t>(100'000'000 / floats, 1);
    for (std::size_t begin = 0; begin < batch.size; begin += size) {
      body(Range{begin, std::min(begin + size, batch.size)});
    }
  }

  [[nodiscard]] Tensor parameter(Block block, at::IntArrayRef shape) const {
    return leaves_.at(block.offset).view(shape).to(type_);
  }

  static Tensor convolve(const Tensor& x, const Tensor& weight, Taps taps, std::int64_t steps) {
    const Tensor from = taps.padding < 0 ? x.slice(2, -taps.padding) : x;
    return at::conv1d(from, weight, {}, taps.stride, std::max(taps.padding, 0)).slice(2, 0, steps);
  }

  [[nodiscard]] Tensor dense_tracks(const Batch& batch, Range chunk) const {
    const std::int64_t tracks = plan_.input().tracks;
    const std::int64_t length = plan_.input().length;
    const Tensor dense = at::zeros({std::ssize(chunk), tracks, length});
    float* sample = dense.data_ptr<float>();
    for (std::size_t i = chunk.begin; i < chunk.end; ++i, sample += tracks * length) {
      for (const Run& run : batch.tracks[i]) {
        std::fill_n(sample + run.channel * length + run.start, run.end - run.start, run.value);
      }
    }
    return dense.to(type_);
  }

  [[nodiscard]] Tensor input_conv(const Stage& stage, const Batch& batch, Range chunk) const {
    const InputShape& input = plan_.input();
    const std::int64_t steps = stage.raw.steps;
    const Tensor raw = parameter(stage.bias, {1, -1, 1}).repeat({std::ssize(chunk), 1, steps});
    if (input.has_sequence) {
      const Tensor bases =
          view_of(&batch.bases[chunk.begin * input.length], {std::ssize(chunk), input.length});
      const Tensor one_hot =
          at::one_hot(bases.to(at::kLong), 5).slice(2, 0, 4).transpose(1, 2).to(type_);
      const Tensor weight = parameter(stage.weight, {-1, 4, stage.width}).permute({2, 1, 0});
      raw.slice(1, 0, stage.width).add_(convolve(one_hot, weight, stage.taps, steps));
    }
    if (input.tracks > 0) {
      const Tensor weight =
          parameter(stage.track_weight, {input.tracks, -1, stage.track_width}).permute({2, 0, 1});
      raw.slice(1, stage.track_first)
          .add_(convolve(dense_tracks(batch, chunk), weight, stage.track_taps, steps));
    }
    return raw;
  }

  [[nodiscard]] Tensor conv(const Stage& stage, const Tensor& x) const {
    const Tensor weight = parameter(stage.weight, {stage.width, stage.taps.length, -1});
    const Tensor bias = parameter(stage.bias, {-1});
    if (stage.taps.length == stage.input.steps && stage.taps.padding == 0) {
      return at::linear(x.transpose(1, 2).flatten(1), weight.flatten(1), bias).unsqueeze(2);
    }
    return at::conv1d(x, weight.transpose(1, 2), bias, stage.taps.stride, stage.taps.padding);
  }

  [[nodiscard]] Tensor bilstm(const Stage& stage, const Tensor& x, bool training) const {
    const std::int64_t gates = 4 * stage.width;
    const Tensor weight = parameter(stage.weight, {2, gates, -1});
    const Tensor recurrent = parameter(stage.recurrent, {2, gates, -1});
    const Tensor bias = parameter(stage.bias, {2, gates});
    const Tensor second_bias = at::zeros({gates}, type_);  // LibTorch adds two; a Plan has one.
    const Tensor start = at::zeros({2, x.size(0), stage.width}, type_);
    const auto [hidden, last_hidden, last_cells] = at::lstm(
        x.transpose(1, 2), {start, start},
        {weight[0], recurrent[0], bias[0], second_bias, weight[1], recurrent[1], bias[1],
         second_bias},
        /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, training, /*bidirectional=*/true,
        /*batch_first=*/true);
    if (stage.operation == Operation::BiLstm) return hidden.transpose(1, 2);
    return at::cat({last_cells[0], last_cells[1]}, 1).unsqueeze(2);
  }

  [[nodiscard]] Tensor dropout_mask(int index, const Batch& batch, Range chunk) const {
    const Stage& stage = plan_.stages()[index];
    const float rate = stage.activation.dropout;
    const Tensor mask = at::empty({std::ssize(chunk), stage.output.steps, stage.output.channels});
    const auto elements = static_cast<std::uint32_t>(mask.stride(0));
    float* factor = mask.data_ptr<float>();
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      const std::uint32_t key = kernels::stage_key(batch.dropout_keys[i], index);
      for (std::uint32_t element = 0; element < elements; ++element) {
        *factor++ = kernels::is_dropped(key, element, rate) ? 0 : 1 / (1 - rate);
      }
    }
    return mask.transpose(1, 2);
  }

  /// Returns [samples, outputs, labels, channels of a label].
  [[nodiscard]] Tensor forward(const Batch& batch, Range chunk, bool training) const {
    Tensor x;
    for (int index = 0; const Stage& stage : plan_.stages()) {
      x = index == 0        ? input_conv(stage, batch, chunk)
          : stage.is_lstm() ? bilstm(stage, x, training)
                            : conv(stage, x);
      const Activation& activation = stage.activation;
      if (stage.output.steps < stage.raw.steps)
        x = at::max_pool1d(x, activation.pool, activation.pool_stride);
      if (activation.relu) x = x.relu();
      if (training && activation.dropout > 0) x = (x * dropout_mask(index, batch, chunk)).to(type_);
      ++index;
    }
    return x.to(at::kFloat)
        .transpose(1, 2)
        .reshape({std::ssize(chunk), plan_.outputs(), plan_.spec().labels, -1});
  }

  [[nodiscard]] Tensor logits_of(const Tensor& channels) const {
    const Tensor positive = channels.select(3, -1);
    return plan_.spec().link == Link::Softmax ? positive - channels.select(3, 0) : positive;
  }

  [[nodiscard]] Tensor loss_of(const Tensor& channels, const Batch& batch, Range chunk) const {
    const Tensor logits = logits_of(channels);
    const Tensor targets =
        view_of(&batch.targets[chunk.begin * plan_.logits_per_sample()], logits.sizes());
    const Tensor weights =
        view_of(&batch.weights[chunk.begin * plan_.outputs()], {logits.size(0), logits.size(1), 1});
    const auto summed = [&](const Tensor& x, const Tensor& y) {
      return at::binary_cross_entropy_with_logits(x, y, weights, {}, at::Reduction::Sum);
    };
    const Tensor loss = summed(logits, targets);
    if (plan_.spec().link != Link::SigmoidPair) return loss;
    return loss + summed(channels.select(3, 0), targets.neg().add(1));
  }

  const Plan& plan_;
  at::ScalarType type_;
  std::map<std::size_t, Tensor> leaves_;  // By offset in the flat buffer.
};

}  // namespace
}  // namespace locusfit

locusfit::Network* locusfit_new_torch_network(const locusfit::Plan& plan,
                                              locusfit::Precision precision, int threads) {
  at::set_num_threads(threads);
  return new locusfit::TorchNetwork(plan, precision);
}
