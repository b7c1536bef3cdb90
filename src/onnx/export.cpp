#include "onnx/export.hpp"

#include <cmath>
#include <numeric>

#include <nlohmann/json.hpp>

#include "model/plan.hpp"
#include "onnx/graph.hpp"

namespace locusfit {
namespace {

using Integers = OnnxGraph::Integers;

/// count - 1, ..., 1, 0.
Integers descending(std::size_t count) {
  Integers order(count);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

/// Walks a Plan. Activations are [batch, channels, steps]. Weights are stored as the Plan has
/// them and rearranged by nodes, which a runtime folds when it loads the model.
class Exporter {
 public:
  explicit Exporter(const SavedModel& model) : model_(model), plan_(model.spec) {}

  std::string build() {
    std::string x;
    for (const Stage& stage : plan_.stages()) {
      x = x.empty() ? input_conv(stage) : stage.is_lstm() ? bilstm(stage, x) : conv(stage, x);
      const Activation& activation = stage.activation;
      if (stage.output.steps < stage.raw.steps) {
        x = graph_.apply("MaxPool", {x},
                         {{"kernel_shape", Integers{activation.pool}},
                          {"strides", Integers{activation.pool_stride}}});
      }
      if (activation.relu) x = graph_.apply("Relu", {x});
    }
    x = logits(x);
    if (model_.both_strands) x = average_strands(x);
    Integers shape = {plan_.spec().labels};
    if (!plan_.per_window()) shape.insert(shape.begin(), positions());
    Integers batched = shape;
    batched.insert(batched.begin(), -1);
    graph_.add_output("probability", reshape(graph_.apply("Sigmoid", {x}), batched), shape);
    if (!plan_.per_window()) add_tile_output(reshape(x, batched));
    add_metadata();
    return graph_.serialise();
  }

 private:
  [[nodiscard]] int positions() const { return plan_.per_window() ? 1 : plan_.input().length; }

  std::string weights(Block block, const Integers& shape) {
    return graph_.constant(std::span(model_.weights).subspan(block.offset, block.size), shape);
  }
  std::string transpose(const std::string& x, const Integers& order) {
    return graph_.apply("Transpose", {x}, {{"perm", order}});
  }
  std::string reshape(const std::string& x, const Integers& shape) {
    return graph_.apply("Reshape", {x, graph_.indices(shape)});
  }
  std::string gather(const std::string& x, int axis, const Integers& indices) {
    return graph_.apply("Gather", {x, graph_.indices(indices)}, {{"axis", axis}});
  }
  std::string steps(const std::string& x, int start, int end) {
    return graph_.apply("Slice",
                        {x, graph_.indices({start}), graph_.indices({end}), graph_.indices({2})});
  }
  std::string convolve(std::vector<std::string> inputs, Taps taps) {
    if (taps.padding < 0) inputs[0] = steps(inputs[0], -taps.padding, plan_.input().length);
    const int padding = std::max(taps.padding, 0);
    return graph_.apply("Conv", inputs,
                        {{"strides", Integers{taps.stride}}, {"pads", Integers{padding, padding}}});
  }

  /// Channels first. The other strand, if it is wanted, follows as a second half of the batch;
  /// `mates` has the channel that each one becomes there.
  std::string with_strands(const std::string& input, const Integers& mates) {
    std::string x = transpose(input, {0, 2, 1});
    if (!model_.both_strands) return x;
    const std::string other = gather(gather(x, 1, mates), 2, descending(plan_.input().length));
    return graph_.apply("Concat", {x, other}, {{"axis", 0}});
  }

  std::string base_conv(const Stage& stage) {
    graph_.add_input("sequence", {plan_.input().length, 4});
    const std::string weight = weights(stage.weight, {stage.taps.length, 4, stage.width});
    return convolve({with_strands("sequence", descending(4)), transpose(weight, {2, 1, 0})},
                    stage.taps);
  }

  std::string track_conv(const Stage& stage) {
    const int tracks = plan_.input().tracks;
    std::vector<float> scales;
    Integers mates;
    for (const TrackInfo& track : model_.schema.tracks) {
      scales.push_back(track.scale);
      mates.push_back(track.mate);
    }
    graph_.add_input("tracks", {plan_.input().length, tracks});
    std::string scaled = graph_.apply("Mul", {"tracks", graph_.constant(scales, {tracks})});
    if (const float& power = plan_.spec().track_power; power != 1) {
      const std::string size =
          graph_.apply("Pow", {graph_.apply("Abs", {scaled}), graph_.constant({&power, 1}, {})});
      scaled = graph_.apply("Mul", {graph_.apply("Sign", {scaled}), size});
    }
    tracks_ = scaled;
    const std::string weight =
        weights(stage.track_weight, {tracks, stage.track_taps.length, stage.track_width});
    const std::string x =
        convolve({with_strands(scaled, mates), transpose(weight, {2, 0, 1})}, stage.track_taps);
    return steps(x, 0, stage.raw.steps);
  }

  std::string input_conv(const Stage& stage) {
    std::vector<std::string> parts;
    if (plan_.input().has_sequence) parts.push_back(base_conv(stage));
    if (plan_.input().tracks > 0) parts.push_back(track_conv(stage));
    const std::string x = stage.track_first > 0 ? graph_.apply("Concat", parts, {{"axis", 1}})
                                                : graph_.apply("Sum", parts);
    return graph_.apply("Add", {x, weights(stage.bias, {stage.raw.channels, 1})});
  }

  std::string conv(const Stage& stage, const std::string& x) {
    const std::string weight =
        weights(stage.weight, {stage.width, stage.taps.length, stage.input.channels});
    return convolve({x, transpose(weight, {0, 2, 1}), weights(stage.bias, {stage.width})},
                    stage.taps);
  }

  std::string bilstm(const Stage& stage, const std::string& x) {
    const int units = stage.width;
    const auto gates = [&](Block block, int columns) {  // From i, f, g, o to ONNX's i, o, f, g.
      const std::string ours = weights(block, {2, 4, std::int64_t{units} * columns});
      return reshape(gather(ours, 1, {0, 3, 1, 2}), {2, 4 * units, columns});
    };
    // ONNX has a second bias, which is zero here.
    const std::string bias = graph_.apply(
        "Pad", {reshape(gates(stage.bias, 1), {2, -1}), graph_.indices({0, 0, 0, 4 * units})});
    const bool ends = stage.operation == Operation::BiLstmEnds;
    // Every step's hidden states [steps, 2, batch, units], or the last cells [2, batch, units].
    const std::string states =
        graph_.apply("LSTM",
                     {transpose(x, {2, 0, 1}), gates(stage.weight, stage.input.channels),
                      gates(stage.recurrent, units), bias},
                     {{"hidden_size", units}, {"direction", "bidirectional"}}, ends ? 2 : 0);
    return reshape(transpose(states, ends ? Integers{1, 0, 2} : Integers{2, 1, 3, 0}),
                   {-1, 2 * units, stage.raw.steps});
  }

  /// [batch, positions, labels]
  std::string logits(const std::string& last) {
    const Link link = plan_.spec().link;
    const int classes = channels_per_label(link);
    const int labels = plan_.spec().labels;
    const std::string channels =
        reshape(transpose(last, {0, 2, 1}), {-1, plan_.outputs(), labels, classes});
    std::string x = gather(channels, 3, {classes - 1});
    if (link == Link::Softmax) x = graph_.apply("Sub", {x, gather(channels, 3, {0})});
    Integers outputs(positions());
    for (int base = 0; base < positions(); ++base) outputs[base] = plan_.output_of_base(base);
    return gather(reshape(x, {-1, plan_.outputs(), labels}), 1, outputs);
  }

  std::string average_strands(const std::string& x) {
    const std::string halves = reshape(x, {2, -1, positions(), plan_.spec().labels});
    const std::string other = gather(gather(halves, 0, {1}), 2, descending(positions()));
    return graph_.apply("Mean", {gather(halves, 0, {0}), other});
  }

  void add_tile_output(const std::string& base_logits) {
    const auto highest = [&](const std::string& x) {
      return graph_.apply("ReduceMax", {x}, {{"axes", Integers{1}}, {"keepdims", 0}});
    };
    const int labels = plan_.spec().labels;
    std::string x = highest(base_logits);
    if (!model_.tile_head.empty()) {
      const float one = 1;  // The bias's input.
      const std::string peaks =
          graph_.apply("Pad", {graph_.apply("Relu", {highest(tracks_)}),
                               graph_.indices({0, 0, 0, 1}), graph_.constant({&one, 1}, {})});
      const std::string head =
          graph_.constant(model_.tile_head, {labels, plan_.input().tracks + 1});
      x = graph_.apply("Mean", {x, graph_.apply("Gemm", {peaks, head}, {{"transB", 1}})});
    }
    graph_.add_output("tile_score", graph_.apply("Sigmoid", {x}), {labels});
  }

  void add_metadata() {
    auto tracks = nlohmann::json::array();
    for (const TrackInfo& track : model_.schema.tracks) tracks.push_back(track.name);
    auto thresholds = nlohmann::json::array();
    for (const double logit :
         plan_.per_window() ? model_.thresholds.window : model_.thresholds.base) {
      thresholds.push_back(1 / (1 + std::exp(-logit)));
    }
    graph_.set_metadata("labels", nlohmann::json(model_.schema.labels).dump());
    graph_.set_metadata("tracks", tracks.dump());
    graph_.set_metadata("thresholds", thresholds.dump());
  }

  const SavedModel& model_;
  Plan plan_;
  OnnxGraph graph_;
  std::string tracks_;  // As the model sees them: [batch, length, tracks].
};

}  // namespace

void export_onnx(const SavedModel& model, const fs::path& path) {
  write_file(path, Exporter(model).build());
}

}  // namespace locusfit
