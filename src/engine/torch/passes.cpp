// The reference engine: every Plan in plain LibTorch operations, differentiated by autograd.
// No shape depends on a batch's content and no value comes back to the host, so that on a GPU the
// same code can be captured in a graph.

#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <map>

#include "engine/modules.hpp"
#include "kernels/dropout.hpp"

namespace locusfit {
namespace {

using at::Tensor;

/// Unsigned 32-bit words for the dropout hash, which LibTorch can only hold as signed ones.
struct Words {
  Tensor bits;

  static std::int32_t as_signed(std::uint32_t word) { return static_cast<std::int32_t>(word); }

  Words operator^(const Words& other) const { return {bits.bitwise_xor(other.bits)}; }
  Words operator+(const Words& other) const { return {bits + other.bits}; }
  Words operator+(std::uint32_t word) const { return {bits + as_signed(word)}; }
  Words operator*(std::uint32_t word) const { return {bits * as_signed(word)}; }
  Words operator>>(int places) const {
    return {bits.bitwise_right_shift(places).bitwise_and_(as_signed(~0U >> places))};
  }
  Tensor operator<(std::uint32_t word) const {
    constexpr std::uint32_t sign = 1U << 31;
    return bits.bitwise_xor(as_signed(sign)) < as_signed(word ^ sign);
  }
};

/// [samples, steps, channels] seen as a channels-last image one row high, and back.
Tensor as_image(const Tensor& rows) { return rows.unsqueeze(1).permute({0, 3, 1, 2}); }
Tensor as_rows(const Tensor& image) { return image.squeeze(2).transpose(1, 2); }

Tensor convolve(const Tensor& image, const Tensor& weight, const Tensor& bias, Taps taps) {
  const Tensor from = taps.padding < 0 ? image.slice(3, -taps.padding) : image;
  const std::vector<std::int64_t> padding = {0, std::max(taps.padding, 0)};
  return as_rows(at::conv2d(from, weight, bias, {1, taps.stride}, padding));
}

/// Memory that the caller owns.
template <typename T>
Tensor view_of(const T* data, at::IntArrayRef shape, at::Device device) {
  return at::for_blob(const_cast<T*>(data), shape)
      .options(at::TensorOptions(device).dtype<T>())
      .target_device(device)
      .make_tensor();
}

/// One trip through the network for some windows of a batch. Activations are [samples, steps,
/// channels].
class Trip {
 public:
  Trip(const Plan& plan, at::ScalarType type, const Tensor& parameters, const PackedBatch& batch,
       Range windows)
      : plan_(plan),
        options_(parameters.options().dtype(type)),
        batch_(batch),
        first_(static_cast<std::int64_t>(windows.begin)),
        samples_(std::ssize(windows)) {
    std::map<std::size_t, std::int64_t> blocks;
    for (const Stage& stage : plan.stages()) {
      for (const Block block : {stage.weight, stage.track_weight, stage.recurrent, stage.bias}) {
        if (block.size > 0) blocks[block.offset] = static_cast<std::int64_t>(block.size);
      }
    }
    std::vector<std::int64_t> sizes;
    sizes.reserve(blocks.size());
    for (const auto& [offset, size] : blocks) sizes.push_back(size);
    for (const Tensor& block : parameters.split_with_sizes(sizes)) {
      // Copied even in fp32: cuDNN wants its weights aligned.
      blocks_[block.storage_offset()] = block.to(type, /*non_blocking=*/false, /*copy=*/true);
    }
  }

  [[nodiscard]] Tensor logits() const { return logits_of(forward(false)); }

  [[nodiscard]] Tensor loss() const {
    const Tensor channels = forward(true);
    const Tensor logits = logits_of(channels);
    const Tensor targets = mine(batch_.targets, plan_.logits_per_sample()).view(logits.sizes());
    const Tensor weights = mine(batch_.weights, plan_.outputs()).unsqueeze(2);
    const auto summed = [&](const Tensor& x, const Tensor& y) {
      return at::binary_cross_entropy_with_logits(x, y, weights, {}, at::Reduction::Sum);
    };
    Tensor loss = summed(logits, targets);
    if (plan_.spec().link != Link::SigmoidPair) return loss;
    return loss + summed(channels.select(3, 0), targets.neg().add(1));
  }

 private:
  /// These windows' rows of one of the batch's arrays.
  template <typename T>
  [[nodiscard]] Tensor mine(const T* array, std::int64_t width) const {
    return view_of(array + first_ * width, {samples_, width}, options_.device());
  }

  [[nodiscard]] Tensor parameter(Block block, at::IntArrayRef shape) const {
    return blocks_.at(block.offset).view(shape);
  }

  [[nodiscard]] Tensor one_hot() const {
    const Tensor letters = at::arange(4, options_.dtype(at::kByte));
    return (mine(batch_.bases, plan_.input().length).unsqueeze(2) == letters).to(options_);
  }

  /// [samples, tracks, 1, length]. Each run adds its value's bits where it starts and takes them
  /// away where it ends, so one running sum of integers restores every value exactly. Both edges of
  /// another trip's run are clamped to one place, where they cancel.
  [[nodiscard]] Tensor dense_tracks() const {
    const std::int64_t tracks = plan_.input().tracks;
    const std::int64_t length = plan_.input().length;
    const std::int64_t size = samples_ * tracks * length;
    const Tensor runs = view_of(&batch_.runs->start, {batch_.run_capacity, 4}, options_.device());
    const Tensor windows = view_of(batch_.run_windows, {batch_.run_capacity}, options_.device());
    const Tensor rows = (windows.to(at::kLong) - first_) * tracks + runs.select(1, 2);
    const auto places = [&](int edge) {
      return (rows * length + runs.select(1, edge)).clamp_(0, size);
    };
    const Tensor bits = runs.select(1, 3);
    Tensor edges = at::zeros({size + 1}, runs.options());
    edges.index_add_(0, places(0), bits).index_add_(0, places(1), bits.neg());
    edges = edges.slice(0, 0, size).cumsum(0, at::kInt);
    return edges.view(at::kFloat).view({samples_, tracks, 1, length}).to(options_);
  }

  [[nodiscard]] Tensor input_conv(const Stage& stage) const {
    const InputShape& input = plan_.input();
    Tensor raw;
    if (input.has_sequence) {
      const Tensor weight = parameter(stage.weight, {-1, 4, stage.width}).permute({2, 0, 1});
      raw = convolve(as_image(one_hot()), as_image(weight.contiguous()), {}, stage.taps);
    }
    if (input.tracks > 0) {
      const Tensor weight =
          parameter(stage.track_weight, {input.tracks, -1, stage.track_width}).permute({2, 0, 1});
      const Tensor part =
          convolve(dense_tracks(), weight.contiguous().unsqueeze(2), {}, stage.track_taps)
              .slice(1, 0, stage.raw.steps);
      raw = !raw.defined() ? part : stage.track_first > 0 ? at::cat({raw, part}, 2) : raw + part;
    }
    return (raw + parameter(stage.bias, {-1})).contiguous();
  }

  [[nodiscard]] Tensor embedding(const Stage& stage) const {
    const int length = stage.taps.length;
    const Tensor bases = mine(batch_.bases, plan_.input().length).to(at::kLong);
    const Tensor words = bases.unfold(1, length, stage.taps.stride);
    const Tensor shifts = 2 * (length - 1 - at::arange(length, bases.options()));
    const Tensor rows = words.bitwise_and(3).bitwise_left_shift(shifts).sum(2);
    const Tensor known = (words != unknown_base).all(2, /*keepdim=*/true);
    return at::embedding(parameter(stage.weight, {-1, stage.width}), rows) * known;
  }

  [[nodiscard]] Tensor conv(const Stage& stage, const Tensor& x) const {
    const Tensor weight = parameter(stage.weight, {stage.width, stage.taps.length, -1});
    const Tensor bias = parameter(stage.bias, {-1});
    if (stage.taps.length == stage.input.steps && stage.taps.padding == 0) {
      return at::linear(x.flatten(1), weight.flatten(1), bias).unsqueeze(1);
    }
    return convolve(as_image(x.contiguous()), as_image(weight), bias, stage.taps);
  }

  [[nodiscard]] Tensor bilstm(const Stage& stage, const Tensor& x, bool training) const {
    const std::int64_t gates = 4 * stage.width;
    const Tensor weight = parameter(stage.weight, {2, -1});
    const Tensor recurrent = parameter(stage.recurrent, {2, -1});
    const Tensor bias = parameter(stage.bias, {2, gates});
    const Tensor second_bias = at::zeros_like(bias);  // LibTorch adds two; a Plan has one.
    // One buffer in cuDNN's order, both directions' weights and then their biases, as it asks.
    const std::int64_t inputs = weight.size(1);
    const std::int64_t states = recurrent.size(1);
    const std::vector<Tensor> w =
        at::cat(
            {at::cat({weight, recurrent}, 1).flatten(), at::cat({bias, second_bias}, 1).flatten()})
            .split_with_sizes({inputs, states, inputs, states, gates, gates, gates, gates});
    const auto matrix = [&](int index) { return w[index].view({gates, -1}); };
    const Tensor start = at::zeros({2, samples_, stage.width}, options_);
    const auto [hidden, last_hidden, last_cells] = at::lstm(
        x, {start, start}, {matrix(0), matrix(1), w[4], w[5], matrix(2), matrix(3), w[6], w[7]},
        /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, training, /*bidirectional=*/true,
        /*batch_first=*/true);
    if (stage.operation == Operation::BiLstm) return hidden;
    return at::cat({last_cells[0], last_cells[1]}, 1).unsqueeze(1);
  }

  [[nodiscard]] Tensor dropout(const Tensor& x, int stage, float rate) const {
    const Words keys{mine(reinterpret_cast<const std::int32_t*>(batch_.dropout_keys), 1)};
    const Words elements{at::arange(x.size(1) * x.size(2), keys.bits.options())};
    const Tensor dropped = kernels::is_dropped(kernels::stage_key(keys, stage), elements, rate);
    return x.masked_fill(dropped.view(x.sizes()), 0) * (1 / (1 - rate));
  }

  [[nodiscard]] Tensor operate(const Stage& stage, const Tensor& x, bool training) const {
    switch (stage.operation) {
      case Operation::InputConv:
        return input_conv(stage);
      case Operation::Embedding:
        return embedding(stage);
      case Operation::Conv:
        return conv(stage, x);
      case Operation::Mean:
        return as_rows(at::avg_pool2d(as_image(x), {1, stage.taps.length}, {1, stage.taps.stride}));
      case Operation::BiLstm:
      case Operation::BiLstmEnds:
        break;
    }
    return bilstm(stage, x, training);
  }

  /// Returns [samples, outputs, labels, channels of a label].
  [[nodiscard]] Tensor forward(bool training) const {
    Tensor x;
    for (int index = 0; const Stage& stage : plan_.stages()) {
      x = operate(stage, x, training);
      const Activation& activation = stage.activation;
      if (stage.output.steps < stage.raw.steps) {
        x = as_rows(at::max_pool2d(as_image(x), {1, activation.pool}, {1, activation.pool_stride}));
      }
      if (activation.relu) x = x.relu();
      if (training && activation.dropout > 0) x = dropout(x, index, activation.dropout);
      ++index;
    }
    return x.to(at::kFloat).reshape({samples_, plan_.outputs(), plan_.spec().labels, -1});
  }

  [[nodiscard]] Tensor logits_of(const Tensor& channels) const {
    const Tensor positive = channels.select(3, -1);
    return plan_.spec().link == Link::Softmax ? positive - channels.select(3, 0) : positive;
  }

  const Plan& plan_;
  at::TensorOptions options_;
  const PackedBatch& batch_;
  std::int64_t first_;
  std::int64_t samples_;
  std::map<std::size_t, Tensor> blocks_;  // By offset in the flat buffer.
};

class TorchPasses final : public Passes {
 public:
  TorchPasses(const Plan& plan, Precision precision, at::Device device)
      : plan_(plan),
        type_(precision == Precision::Bf16 ? at::kBFloat16 : at::kFloat),
        device_(device) {}

  void predict(const PackedBatch& batch, const float* parameters, float* logits) override {
    const c10::NoGradGuard no_gradients;
    for_each_chunk(batch, [&](Range chunk) {
      const Tensor result = Trip(plan_, type_, flat(parameters), batch, chunk).logits();
      view_of(logits + chunk.begin * plan_.logits_per_sample(), result.sizes(), device_)
          .copy_(result);
    });
  }

  void differentiate(const PackedBatch& batch, const float* parameters, float* gradient,
                     double* loss) override {
    const Tensor leaf = flat(parameters).requires_grad_();
    for_each_chunk(batch, [&](Range chunk) {
      const Tensor part = Trip(plan_, type_, leaf, batch, chunk).loss();
      part.backward();
      view_of(loss, {1}, device_).add_(part.detach());
    });
    flat(gradient).copy_(leaf.grad());
  }

  void update(const AdamStep& step, const StateArrays& state) override {
    const AdamSettings& adam = step.settings;
    Tensor gradient = flat(state.gradient);
    if (adam.clip_norm > 0) gradient = gradient / (gradient.norm() / adam.clip_norm).clamp_min_(1);
    // The fused kernel gives a thread block 65,536 values of a tensor, so pieces spread the work.
    const std::int64_t piece = (gradient.numel() / 16 / 256 + 1) * 256;
    const std::vector<Tensor> gradients = gradient.split(piece);
    const std::vector<Tensor> steps(gradients.size(),
                                    at::full({}, step.number, gradient.options()));
    at::_fused_adamw_(flat(state.parameters).split(piece), gradients, flat(state.mean).split(piece),
                      flat(state.variance).split(piece), {}, steps, adam.learning_rate,
                      AdamStep::beta1, AdamStep::beta2, adam.weight_decay, step.update.epsilon,
                      /*amsgrad=*/false, /*maximize=*/false);
    if (state.average != nullptr) {
      flat(state.average).lerp_(flat(state.parameters), step.update.average_rate);
    }
  }

 private:
  [[nodiscard]] Tensor flat(const float* values) const {
    return view_of(values, {static_cast<std::int64_t>(plan_.parameter_count())}, device_);
  }

  /// Dense tracks take 20 MB a window, so a batch goes through in pieces of bounded size.
  template <typename Body>
  void for_each_chunk(const PackedBatch& batch, const Body& body) const {
    const Stage& first = plan_.stages().front();
    const std::size_t floats = static_cast<std::size_t>(first.input.steps) *
                               std::max(first.input.channels, first.raw.channels);
    const std::size_t budget = device_.is_cpu() ? 100'000'000 : 250'000'000;
    const std::size_t size = std::max<std::size_t>(budget / floats, 1);
    const std::size_t windows = batch.size;
    for (std::size_t begin = 0; begin < windows; begin += size) {
      body(Range{begin, std::min(begin + size, windows)});
    }
  }

  const Plan& plan_;
  at::ScalarType type_;
  at::Device device_;
};

}  // namespace

Passes* locusfit_new_torch_passes(const Plan& plan, Precision precision, int threads,
                                  std::optional<int> gpu) {
  at::set_num_threads(threads);
  return new TorchPasses(
      plan, precision,
      gpu ? at::Device(at::kCUDA, static_cast<at::DeviceIndex>(*gpu)) : at::Device(at::kCPU));
}

}  // namespace locusfit
