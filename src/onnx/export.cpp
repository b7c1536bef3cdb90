#include "onnx/export.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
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

/// The maximum along a window, of [batch, length, channels].
std::string highest(OnnxGraph& graph, const std::string& x) {
  return graph.apply("ReduceMax", {x}, {{"axes", Integers{1}}, {"keepdims", 0}});
}

/// Adds one network to a graph by walking its Plan. Activations are [batch, channels, steps].
/// Weights are stored as the Plan has them and rearranged by nodes, which a runtime folds when it
/// loads the model.
class NetworkExporter {
 public:
  /// `inputs` describes the graph's inputs, of which the model may read only some.
  NetworkExporter(OnnxGraph& graph, const SavedModel& model, const Schema& inputs)
      : graph_(graph), model_(model), inputs_(inputs), plan_(model.spec) {}

  /// Returns its logits: [batch, labels], or [batch, length, labels] from a per-base model.
  std::string add_layers() {
    std::string x;
    for (const Stage& stage : plan_.stages()) {
      x = operate(stage, x);
      const Activation& activation = stage.activation;
      if (stage.output.steps < stage.raw.steps) {
        x = pool("MaxPool", x, activation.pool, activation.pool_stride);
      }
      if (activation.relu) x = graph_.apply("Relu", {x});
    }
    x = logits(x);
    if (model_.both_strands) x = average_strands(x);
    const int labels = plan_.spec().labels;
    return reshape(x,
                   plan_.per_window() ? Integers{-1, labels} : Integers{-1, positions(), labels});
  }

  /// A tile's logits [batch, labels], from those of its highest base. Call `add_layers` first.
  std::string add_tile_head(const std::string& highest_base) {
    if (model_.tile_head.empty()) return highest_base;
    const float one = 1;  // The bias's input.
    const std::string peaks =
        graph_.apply("Pad", {graph_.apply("Relu", {highest(graph_, tracks_)}),
                             graph_.indices({0, 0, 0, 1}), graph_.constant({&one, 1}, {})});
    const std::string head =
        graph_.constant(model_.tile_head, {plan_.spec().labels, plan_.input().tracks + 1});
    return graph_.apply("Mean",
                        {highest_base, graph_.apply("Gemm", {peaks, head}, {{"transB", 1}})});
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
  std::string pool(const std::string& operation, const std::string& x, int size, int stride) {
    return graph_.apply(operation, {x},
                        {{"kernel_shape", Integers{size}}, {"strides", Integers{stride}}});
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
    const std::string weight = weights(stage.weight, {stage.taps.length, 4, stage.width});
    return convolve({with_strands("sequence", descending(4)), transpose(weight, {2, 1, 0})},
                    stage.taps);
  }

  /// The model's tracks, picked from the graph's input.
  std::string own_tracks() {
    if (model_.schema.tracks == inputs_.tracks) return "tracks";
    std::map<std::string, std::int64_t> places;
    for (const TrackInfo& track : inputs_.tracks) places.emplace(track.name, std::ssize(places));
    Integers own;
    for (const TrackInfo& track : model_.schema.tracks) own.push_back(places.at(track.name));
    return gather("tracks", 2, own);
  }

  std::string track_conv(const Stage& stage) {
    const int tracks = plan_.input().tracks;
    std::vector<float> scales;
    Integers mates;
    for (const TrackInfo& track : model_.schema.tracks) {
      scales.push_back(track.scale);
      mates.push_back(track.mate);
    }
    std::string scaled = graph_.apply("Mul", {own_tracks(), graph_.constant(scales, {tracks})});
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

  /// Two convolutions give each word's number and how many of its bases are known.
  std::string embedding(const Stage& stage) {
    const int length = stage.taps.length;
    const std::string bases = with_strands("sequence", descending(4));
    const auto weigh = [&](const std::vector<float>& kernel) {
      const std::string sums =
          convolve({bases, graph_.constant(kernel, {1, 4, length})}, stage.taps);
      return graph_.apply("Round", {sums});
    };
    std::vector<float> digits;
    for (int base = 0; base < 4; ++base) {
      for (int place = length; place-- > 0;)
        digits.push_back(static_cast<float>(base << (2 * place)));
    }
    const std::string words = graph_.apply("Cast", {reshape(weigh(digits), {-1, stage.raw.steps})},
                                           {{"to", OnnxGraph::int64_type}});
    const std::string table = weights(stage.weight, {1 << (2 * length), stage.width});
    const auto all_but_one = static_cast<float>(length - 1);
    const std::string known =
        graph_.apply("Relu", {graph_.apply("Sub", {weigh(std::vector<float>(digits.size(), 1)),
                                                   graph_.constant({&all_but_one, 1}, {})})});
    return graph_.apply("Mul",
                        {transpose(graph_.apply("Gather", {table, words}), {0, 2, 1}), known});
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

  std::string operate(const Stage& stage, const std::string& x) {
    switch (stage.operation) {
      case Operation::InputConv:
        return input_conv(stage);
      case Operation::Embedding:
        return embedding(stage);
      case Operation::Conv:
        return conv(stage, x);
      case Operation::Mean:
        return pool("AveragePool", x, stage.taps.length, stage.taps.stride);
      case Operation::BiLstm:
      case Operation::BiLstmEnds:
        break;
    }
    return bilstm(stage, x);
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

  OnnxGraph& graph_;
  const SavedModel& model_;
  const Schema& inputs_;
  Plan plan_;
  std::string tracks_;  // As the model sees them: [batch, length, tracks].
};

void add_metadata(OnnxGraph& graph, const Ensemble& model) {
  auto tracks = nlohmann::json::array();
  for (const TrackInfo& track : model.schema.tracks) tracks.push_back(track.name);
  auto thresholds = nlohmann::json::array();
  for (const double logit : model.per_window() ? model.thresholds.window : model.thresholds.base) {
    thresholds.push_back(1 / (1 + std::exp(-logit)));
  }
  const auto text = [](const nlohmann::json& json) {
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  graph.set_metadata("labels", text(model.schema.labels));
  graph.set_metadata("tracks", text(tracks));
  graph.set_metadata("thresholds", text(thresholds));
}

}  // namespace

void export_onnx(const Ensemble& model, const fs::path& path) {
  const Schema& schema = model.schema;
  const std::int64_t labels = std::ssize(schema.labels);
  OnnxGraph graph;
  if (schema.has_sequence) graph.add_input("sequence", {schema.window, 4});
  if (!schema.tracks.empty()) graph.add_input("tracks", {schema.window, std::ssize(schema.tracks)});

  std::deque<NetworkExporter> networks;
  for (const SavedModel& member : model.members) networks.emplace_back(graph, member, schema);
  const auto mean_over_networks = [&](const auto& value_of) {
    std::vector<std::string> values;
    std::ranges::transform(networks, std::back_inserter(values), value_of);
    return values.size() == 1 ? values[0] : graph.apply("Mean", values);
  };
  const std::string logits = mean_over_networks(std::mem_fn(&NetworkExporter::add_layers));
  graph.add_output("probability", graph.apply("Sigmoid", {logits}),
                   model.per_window() ? Integers{labels} : Integers{schema.window, labels});
  if (!model.per_window()) {
    const std::string best = highest(graph, logits);
    const std::string tile =
        mean_over_networks([&](NetworkExporter& network) { return network.add_tile_head(best); });
    graph.add_output("tile_score", graph.apply("Sigmoid", {tile}), {labels});
  }
  add_metadata(graph, model);
  write_file(path, graph.serialise());
}

}  // namespace locusfit
