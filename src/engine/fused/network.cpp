#include "engine/network.hpp"

#include <algorithm>
#include <numeric>

#include "engine/flush_denormals.hpp"
#include "engine/fused/loss.hpp"
#include "engine/fused/operator.hpp"
#include "kernels/dropout.hpp"

namespace locusfit {
namespace fused {
namespace {

/// A stage's operator, its activation, and the layout of its output: [padding + steps + padding,
/// width] for each sample, with the zero padding that the next stage asks for.
struct Node {
  std::unique_ptr<Operator> op;
  std::vector<std::int32_t> channels;  // Each column's channel.
  kernels::Pooling pooling{};
  Stride margin = 0;

  [[nodiscard]] Stride raw_size() const { return Stride{pooling.steps} * pooling.width; }
  [[nodiscard]] Stride size() const { return Stride{pooling.pooled_steps} * pooling.width; }
  [[nodiscard]] Stride stride() const { return size() + 2 * margin; }

  /// Whether the operator's values are the output as they stand.
  [[nodiscard]] bool is_plain(const Worker& worker) const {
    return margin == 0 && pooling.size == 1 && pooling.stride == 1 && !pooling.relu &&
           (pooling.dropout == 0 || !worker.trains());
  }
};

/// `input` is null for the first stage.
std::unique_ptr<Operator> make_operator(Context& context, const Stage& stage,
                                        const RowLayout* input) {
  if (input == nullptr) {
    return (stage.operation == Operation::Embedding ? make_embedding : make_input_conv)(context,
                                                                                        stage);
  }
  if (stage.operation == Operation::Mean) return make_mean(context, stage, *input);
  return (stage.is_lstm() ? make_bilstm : make_conv)(context, stage, *input);
}

/// One thread's activations for one group of samples.
struct Tape {
  Worker worker;
  std::vector<Buffer<float>> outputs;
  std::vector<Buffer<std::int16_t>> routes;
  Buffer<float> raw, d_output, d_input;
  const Probe* probe = nullptr;  // During Pass::Probe.
};

/// Each thread takes its share of the batch through all stages, a few samples at a time, and adds
/// to a gradient of its own. The threads meet once a step.
class FusedNetwork final : public Network, Probeable {
 public:
  FusedNetwork(const Plan& plan, Precision precision, const kernels::KernelSet& kernels,
               ThreadPool& pool)
      : plan_(plan), pool_(pool), context_{kernels, precision, pool.size()}, tapes_(pool.size()) {
    for (const Stage& stage : plan.stages()) add_node(stage);
    context_.weights.allocate();
    for (int thread = 0; thread < pool.size(); ++thread) {
      tapes_[thread].worker.thread = thread;
      tapes_[thread].outputs.resize(nodes_.size());
      tapes_[thread].routes.resize(nodes_.size());
    }
  }

  void use(std::span<const float> parameters) override {
    pool_.run([&](int thread) { context_.weights.pack(parameters, part(thread)); });
    pool_.run([&](int thread) {
      for (const Node& node : nodes_) node.op->prepare(part(thread));
    });
  }

  void predict(const Batch& batch, std::span<float> logits) override {
    infer(batch.size, [&](Tape& tape, Range group) {
      forward(tape, whole(batch, group), {0, nodes_.size()});
      copy_logits(tape, group, logits);
    });
  }

  /// The trunk's outputs are laid end to end, and the later stages read overlapping pieces of them.
  bool predict_sliding(const Batch& cover, int hop, std::span<float> logits) override {
    const std::size_t stages = plan_.trunk().stages;
    if (stages == 0 || nodes_[stages - 1].margin > 0) return false;
    const Node& trunk = nodes_[stages - 1];
    float* const steps = trunk_steps_.hold(cover.size * trunk.size());
    infer(cover.size, [&](Tape& tape, Range group) {
      forward(tape, whole(cover, group), {0, stages});
      std::copy_n(tape.outputs[stages - 1].data(), group.size() * trunk.size(),
                  steps + group.begin * trunk.size());
    });
    // An LSTM projects the steps that a group shares only once, so it gains from large groups.
    const std::size_t group_size = std::max<std::size_t>(group_size_, 24);
    infer(logits.size() / plan_.logits_per_sample(), group_size, [&](Tape& tape, Range group) {
      Samples windows = whole(cover, group);
      windows.stride = Stride{hop} * trunk.pooling.width;
      windows.input = steps + group.begin * windows.stride;
      forward(tape, windows, {stages, nodes_.size()});
      copy_logits(tape, group, logits);
    });
    return true;
  }

  double differentiate(const Batch& batch, std::span<float> gradient) override {
    std::vector<double> losses(batch.size);
    std::vector<float*> gradients(tapes_.size());
    pool_.run([&](int thread) {
      if (part(thread).of(batch.size).size() == 0) return;
      const FlushDenormals guard;
      Tape& tape = tapes_[thread];
      tape.worker.pass = Pass::Train;
      gradients[thread] = tape.worker.gradient.hold(context_.weights.size());
      for_each_group(batch.size, group_size_, thread, [&](Range group) {
        forward(tape, whole(batch, group), {0, nodes_.size()});
        start_backward(tape, group, [&](std::size_t sample, const float* output, float* d_output) {
          losses[sample] = differentiate_loss(plan_, batch, sample, output, last_width(), d_output);
        });
        backward(tape, batch, group);
      });
      for (const Node& node : nodes_) node.op->finish_gradient(tape.worker);
    });
    std::erase(gradients, nullptr);
    pool_.run([&](int thread) { context_.weights.collect(gradients, gradient, part(thread)); });
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  Probeable* probeable() override { return this; }

  void first_layer(const Batch& batch, std::span<float> values) override {
    const Node& node = nodes_.front();
    infer(batch.size, [&](Tape& tape, Range group) {
      for_each_span(node, whole(batch, group), [&](const Samples& sample, Stride) {
        node.op->forward(tape.worker, sample, tape.raw.hold(node.raw_size()));
        node.op->layout().narrow(tape.raw.data(), node.pooling.steps,
                                 &values[sample.first * first_layer_size()]);
      });
    });
  }

  void probe(const Probe& probe) override {
    const Batch none;
    infer(probe.logits.size() / plan_.logits_per_sample(), [&](Tape& tape, Range group) {
      tape.worker.pass = Pass::Probe;
      tape.probe = &probe;
      forward(tape, whole(none, group), {0, nodes_.size()});
      copy_logits(tape, group, probe.logits);
      start_backward(tape, group, [&](std::size_t sample, const float*, float* d_output) {
        differentiate_logits(plan_, &probe.logit_weights[sample * plan_.logits_per_sample()],
                             last_width(), d_output);
      });
      backward(tape, none, group);
    });
  }

 private:
  void add_node(const Stage& stage) {
    const RowLayout* const input = nodes_.empty() ? nullptr : &nodes_.back().op->layout();
    if (input != nullptr) nodes_.back().margin = Stride{stage.taps.padding} * input->width();
    Node node{make_operator(context_, stage, input)};
    const RowLayout& layout = node.op->layout();
    node.channels.resize(layout.width());
    for (const auto& section : layout.sections()) {
      std::iota(&node.channels[section.column], &node.channels[section.column] + section.count,
                section.channel);
    }
    node.pooling = pooling_of(stage);
    node.pooling.width = layout.width();
    node.pooling.channel = node.channels.data();
    // A dense layer too large for L2 is read once a group, so the group must be worth the trip.
    const bool large_dense =
        stage.raw.steps == 1 && stage.weight.size > 100'000 && !stage.is_lstm();
    group_size_ =
        std::max<std::size_t>(group_size_, context_.kernels.tile_rows * (large_dense ? 5 : 1));
    nodes_.push_back(std::move(node));
  }

  [[nodiscard]] Part part(int thread) const { return {thread, pool_.size()}; }

  [[nodiscard]] int last_width() const { return nodes_.back().pooling.width; }
  [[nodiscard]] std::size_t first_layer_size() const {
    const Shape raw = plan_.stages().front().raw;
    return static_cast<std::size_t>(raw.steps) * raw.channels;
  }

  static kernels::Pooling pooling_in(const Worker& worker, const Node& node) {
    kernels::Pooling pooling = node.pooling;
    if (!worker.trains()) pooling.dropout = 0;
    return pooling;
  }

  static Samples whole(const Batch& batch, Range group) {
    return {batch, group.begin, static_cast<int>(group.size()), nullptr, 0};
  }

  /// The last group is the largest. It comes first, and sizes the tape.
  template <typename Body>
  void for_each_group(std::size_t samples, std::size_t size, int thread, const Body& body) const {
    const Range mine = part(thread).of(samples);
    const std::size_t groups = (mine.size() + size - 1) / size;
    for (std::size_t index = groups; index-- > 0;) {
      const Range group = share_of(mine.size(), index, groups);
      body(Range{mine.begin + group.begin, mine.begin + group.end});
    }
  }

  /// Calls `body(tape, group)` for all groups, on all threads.
  template <typename Body>
  void infer(std::size_t samples, const Body& body) {
    infer(samples, group_size_, body);
  }

  template <typename Body>
  void infer(std::size_t samples, std::size_t group_size, const Body& body) {
    pool_.run([&](int thread) {
      const FlushDenormals guard;
      tapes_[thread].worker.pass = Pass::Predict;
      for_each_group(samples, group_size, thread,
                     [&](Range group) { body(tapes_[thread], group); });
    });
  }

  void copy_logits(const Tape& tape, Range group, std::span<float> logits) const {
    const Node& last = nodes_.back();
    for (std::size_t i = 0; i < group.size(); ++i) {
      read_logits(plan_, tape.outputs.back().data() + i * last.stride(), last.pooling.width,
                  &logits[(group.begin + i) * plan_.logits_per_sample()]);
    }
  }

  /// The group, with the previous stage's output as its input.
  [[nodiscard]] Samples input_of(const Tape& tape, std::size_t stage, const Samples& group) const {
    if (stage == 0) return group;
    return {group.batch, group.first, group.count, tape.outputs[stage - 1].data(),
            nodes_[stage - 1].stride()};
  }

  /// Calls `body(samples, index within the group)` for the pieces that the node asks for.
  template <typename Body>
  static void for_each_span(const Node& node, const Samples& group, const Body& body) {
    const int most = std::min(node.op->samples_at_once(), group.count);
    for (Stride i = 0; i < group.count; i += most) {
      const auto count = static_cast<int>(std::min<Stride>(most, group.count - i));
      body(Samples{group.batch, group.first + i, count, group.input + i * group.stride,
                   group.stride},
           i);
    }
  }

  /// `group` has the input of the first of `stages`.
  void forward(Tape& tape, const Samples& group, Range stages) const {
    const bool routed = tape.worker.goes_back();
    for (std::size_t stage = stages.begin; stage < stages.end; ++stage) {
      const Node& node = nodes_[stage];
      float* const output = tape.outputs[stage].hold(group.count * node.stride()) + node.margin;
      const bool plain = node.is_plain(tape.worker);
      std::int16_t* const routes =
          routed && !plain ? tape.routes[stage].hold(group.count * node.size()) : nullptr;
      const Samples input = stage == stages.begin ? group : input_of(tape, stage, group);
      for_each_span(node, input, [&](const Samples& samples, Stride first) {
        float* const raw =
            plain ? output + first * node.stride() : tape.raw.hold(samples.count * node.raw_size());
        if (stage == 0 && tape.worker.pass == Pass::Probe) {
          std::fill_n(raw, node.raw_size(), 0.0F);
          node.op->layout().widen(&tape.probe->values[samples.first * first_layer_size()],
                                  node.pooling.steps, raw);
        } else {
          node.op->forward(tape.worker, samples, raw);
        }
        if (plain) return;
        kernels::Pooling pooling = pooling_in(tape.worker, node);
        for (Stride i = 0; i < samples.count; ++i) {
          if (tape.worker.trains()) {
            pooling.key = kernels::stage_key(group.batch.dropout_keys[samples.first + i],
                                             static_cast<int>(stage));
          }
          context_.kernels.activate(pooling, raw + i * node.raw_size(),
                                    output + (first + i) * node.stride(),
                                    routed ? routes + (first + i) * node.size() : nullptr);
        }
      });
    }
  }

  /// `seed(sample, output, d_output)` writes the gradient of one sample's output.
  template <typename Seed>
  void start_backward(Tape& tape, Range group, const Seed& seed) const {
    const Node& last = nodes_.back();
    float* const d_output = tape.d_output.hold(group.size() * last.stride());
    std::fill_n(d_output, group.size() * last.stride(), 0.0F);
    for (std::size_t i = 0; i < group.size(); ++i) {
      seed(group.begin + i, tape.outputs.back().data() + i * last.stride(),
           d_output + i * last.stride());
    }
  }

  void backward(Tape& tape, const Batch& batch, Range group) const {
    for (std::size_t stage = nodes_.size(); stage-- > 0;) {
      const Node& node = nodes_[stage];
      float* const d_output = tape.d_output.data() + node.margin;
      const bool plain = node.is_plain(tape.worker);
      const Samples input = input_of(tape, stage, whole(batch, group));
      for_each_span(node, input, [&](const Samples& samples, Stride first) {
        if (!plain && tape.worker.trains() &&
            node.op->backward_pooled(tape.worker, samples, node.pooling,
                                     d_output + first * node.stride(),
                                     tape.routes[stage].data() + first * node.size())) {
          return;
        }
        float* const d_raw = plain ? d_output + first * node.stride() : tape.raw.data();
        for (Stride i = 0; i < samples.count && !plain; ++i) {
          context_.kernels.activate_backward(
              pooling_in(tape.worker, node), d_output + (first + i) * node.stride(),
              tape.routes[stage].data() + (first + i) * node.size(), d_raw + i * node.raw_size());
        }
        if (stage == 0 && tape.worker.pass == Pass::Probe) {
          return node.op->layout().narrow(
              d_raw, node.pooling.steps, &tape.probe->gradient[samples.first * first_layer_size()]);
        }
        float* const d_input =
            tape.d_input.hold(group.size() * samples.stride) + first * samples.stride;
        std::fill_n(d_input, samples.count * samples.stride, 0.0F);
        node.op->backward(tape.worker, samples, d_raw, d_input);
      });
      std::swap(tape.d_output, tape.d_input);
    }
  }

  const Plan& plan_;
  ThreadPool& pool_;
  Context context_;
  std::vector<Node> nodes_;
  std::vector<Tape> tapes_;  // One for each thread.
  std::size_t group_size_ = 1;
  Buffer<float> trunk_steps_;
};

}  // namespace
}  // namespace fused

std::unique_ptr<Network> make_fused_network(const Plan& plan, Precision precision,
                                            const kernels::KernelSet& kernels, ThreadPool& pool) {
  return std::make_unique<fused::FusedNetwork>(plan, precision, kernels, pool);
}

}  // namespace locusfit
