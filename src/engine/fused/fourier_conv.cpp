#include <algorithm>

#include "engine/fused/products.hpp"

namespace locusfit::fused {
namespace {

using kernels::Tile;

/// Tiles that go through the products together: few enough for their planes to stay in L2, unless
/// the weights alone overflow it. Then each trip through the weights should serve many.
int chunk_tiles(Stride matrix) { return matrix * Tile::planes <= 250'000 ? 42 : 144; }

/// A convolution with stride s is one with stride 1 over rows that hold s steps, its phases.
struct Geometry {
  explicit Geometry(const Stage& stage)
      : phases(stage.taps.stride),
        taps(divide_up(stage.taps.length, phases)),
        outputs(std::max(Tile::rows - taps + 1, 1)),
        tiles(divide_up(stage.raw.steps, outputs)) {}

  int phases;
  int taps;
  int outputs;  // Of a tile.
  int tiles;    // Of a sample.
};

/// [planes, taps]: each tap's share in each plane's weights.
///
/// With a tile's outputs in reverse order, tap k pairs the inputs and outputs whose places add up
/// to k + outputs - 1. If that row of a tile has the value c + di at a frequency, and inputs and
/// outputs have a + bi and e + fi, it takes c(ae - bf) + d(af + be) from their product. That is
/// (c - d)ae - (c + d)bf + d(a + b)(e + f): three real products in place of four.
std::vector<float> tap_shares(const kernels::KernelSet& kernels, const Geometry& geometry) {
  const int lanes = kernels.lanes;
  const std::vector<float> unit(lanes, 2.0F / Tile::rows);
  std::vector<float> planes(Stride{Tile::planes} * lanes);
  std::vector<float> shares(Stride{Tile::planes} * geometry.taps);
  for (int tap = 0; tap < geometry.taps; ++tap) {
    kernels.spread({tap + geometry.outputs - 1, 1, lanes, lanes, lanes}, unit.data(),
                   planes.data());
    for (Stride plane = 0; plane < Tile::planes; plane += 3) {
      const float c = planes[plane * lanes];
      const float d = planes[(plane + 1) * lanes];
      shares[plane * geometry.taps + tap] = c - d;
      shares[(plane + 1) * geometry.taps + tap] = -c - d;
      shares[(plane + 2) * geometry.taps + tap] = d;
    }
  }
  return shares;
}

/// A convolution as one matrix product in each plane of its tiles' transforms. With 9 taps that
/// takes 48 products for 24 outputs, in place of 216. No tile
/// crosses samples, so a sample's values do not depend on its neighbours in the batch.
class FourierConv final : public Operator {
 public:
  FourierConv(Context& context, const Stage& stage, const RowLayout& input)
      : Operator(RowLayout({stage.width}, context.kernels.lanes)),
        context_(context),
        stage_(stage),
        geometry_(stage),
        input_width_(input.width()),
        depth_(geometry_.phases * input_width_),
        width_(layout().width()),
        matrix_(Stride{depth_} * width_),
        chunk_tiles_(chunk_tiles(matrix_)),
        weight_(context.weights.reserve(geometry_.taps * matrix_)),
        bias_(context.weights.reserve(width_)),
        shares_(tap_shares(context.kernels, geometry_)),
        gradients_(context.threads) {
    std::size_t parameter = stage.weight.offset;
    for (Stride channel = 0; channel < stage.width; ++channel) {
      for (Stride tap = 0; tap < stage.taps.length; ++tap, parameter += input.channels()) {
        input.place(context.weights, parameter,
                    weight_ + tap / geometry_.phases * matrix_ + channel * depth_ +
                        tap % geometry_.phases * input_width_);
      }
    }
    layout().place(context.weights, stage.bias.offset, bias_);
    transposed_.hold(geometry_.taps * matrix_);
    forward_weights_.hold(Tile::planes * weight_plane());
    backward_weights_.hold(Tile::planes * weight_plane());
  }

  [[nodiscard]] int samples_at_once() const override {
    return std::max(chunk_tiles_ / geometry_.tiles, 1);
  }

  void prepare(Part part) override {
    const int lanes = context_.kernels.lanes;
    const Range vectors = part.of(depth_ / lanes);
    const Range pairs{vectors.begin * lanes / 2, vectors.end * lanes / 2};
    const float* const weights = context_.weights.at(weight_);
    for (Stride tap = 0; tap < geometry_.taps; ++tap) {
      context_.kernels.transpose(
          weights + tap * matrix_ + 2 * pairs.begin, width_, 2 * static_cast<int>(pairs.size()),
          depth_, transposed_.data() + tap * matrix_ + 2 * pairs.begin * width_, width_);
    }
    transform_weights(transposed_.data(), pairs, width_, forward_weights_.data());
    transform_weights(weights, part.of(width_ / 2), depth_, backward_weights_.data());
  }

  void forward(Worker& worker, const Samples& samples, float* raw) override {
    for_each_chunk(samples, [&](Range chunk) {
      // Each plane's product overwrites the plane before it, which is still in the cache.
      float* const y = worker.planes.hold((Tile::planes + 1) * plane());
      float* const x = y + plane();
      spread_input(samples, chunk, x);
      for (Stride p = 0; p < Tile::planes; ++p) {
        multiply_plane(worker, chunk, x + p * plane(), depth_,
                       forward_weights_.data() + p * weight_plane(), width_, y + p * plane());
      }
      for_each_output_tile(chunk, [&](const Tile& tile, Stride rows, Stride planes) {
        context_.kernels.gather(tile, y + planes, context_.weights.at(bias_), raw + rows);
      });
    });
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float* d_input) override {
    const auto& kernels = context_.kernels;
    if (worker.trains()) {
      kernels.add_column_sums(d_raw, samples.count * stage_.raw.steps, width_, width_,
                              worker.gradient.data() + bias_);
    }
    for_each_chunk(samples, [&](Range chunk) {
      float* const x = worker.planes.hold(2 * plane() * Tile::planes);  // Then its gradient.
      float* const dy = x + Tile::planes * plane();
      const auto tiles = static_cast<int>(chunk.size());
      if (worker.trains()) spread_input(samples, chunk, x);
      for_each_output_tile(chunk, [&](const Tile& tile, Stride rows, Stride planes) {
        kernels.spread(tile, d_raw + rows, dy + planes);
      });
      for (Stride p = 0; p < Tile::planes; ++p) {
        if (worker.trains()) {
          add_weight_gradient(context_, worker, {dy + p * plane(), width_, tiles}, stage_.width,
                              {x + p * plane(), depth_, tiles}, depth_,
                              gradient(worker) + p * weight_plane());
        }
        multiply_plane(worker, chunk, dy + p * plane(), width_,
                       backward_weights_.data() + p * weight_plane(), depth_, x + p * plane());
      }
      for_each_input_tile(samples, chunk, [&](const Tile& tile, Stride rows, Stride planes) {
        kernels.gather(tile, x + planes, nullptr, d_input + rows);
      });
    });
  }

  void finish_gradient(Worker& worker) override {
    context_.kernels.multiply({.rows = geometry_.taps,
                               .columns = static_cast<int>(matrix_),
                               .depth = Tile::planes,
                               .a = shares_.data(),
                               .a_row = 1,
                               .a_depth = geometry_.taps,
                               .b = gradient(worker),
                               .b_depth = weight_plane(),
                               .b_panel = context_.kernels.panel,
                               .c = worker.gradient.data() + weight_,
                               .c_row = matrix_});
    // A gradient that should be exactly zero must be: Adam would scale noise up to whole steps.
    context_.kernels.drop_noise(gradient(worker), weight_plane(), worker.gradient.data() + weight_,
                                geometry_.taps, static_cast<int>(matrix_));
  }

 private:
  /// One cache line more than planes need, so that they start in different sets of the cache.
  static constexpr Stride skew = 16;

  [[nodiscard]] Stride plane() const {
    return Stride{chunk_tiles_} * std::max(depth_, width_) + skew;
  }
  [[nodiscard]] Stride weight_plane() const { return matrix_ + skew; }

  float* gradient(const Worker& worker) {
    return gradients_[worker.thread].hold(Tile::planes * weight_plane());
  }

  /// Transforms some pairs of rows of each tap's matrix. In bf16 a pair then becomes one row.
  void transform_weights(const float* taps, Range pairs, int columns, float* planes) const {
    const auto& kernels = context_.kernels;
    const int size = 2 * columns;
    std::vector<float> exact(context_.is_bf16() ? Stride{Tile::planes} * size : 0);
    for (std::size_t pair = pairs.begin; pair < pairs.end; ++pair) {
      kernels.multiply({.rows = Tile::planes,
                        .columns = size,
                        .depth = geometry_.taps,
                        .a = shares_.data(),
                        .a_row = geometry_.taps,
                        .a_depth = 1,
                        .b = taps + pair * size,
                        .b_depth = matrix_,
                        .b_panel = kernels.panel,
                        .c = exact.empty() ? planes + pair * size : exact.data(),
                        .c_row = exact.empty() ? weight_plane() : size});
      if (exact.empty()) continue;
      kernels.pair_rows(exact.data(), 2 * Tile::planes, columns, columns, planes + pair * columns,
                        weight_plane());
    }
  }

  /// c [tiles, columns] = a [tiles, depth] b [depth, columns]
  void multiply_plane(Worker& worker, Range chunk, const float* a, int depth, const float* b,
                      int columns, float* c) const {
    multiply(context_, worker,
             {.rows = static_cast<int>(chunk.size()),
              .columns = columns,
              .depth = depth,
              .a = a,
              .a_row = depth,
              .a_depth = 1,
              .b = b,
              .b_depth = columns,
              .b_panel = context_.kernels.panel,
              .c = c,
              .c_row = columns});
  }

  /// Tiles are numbered through all of the samples.
  template <typename Body>
  void for_each_chunk(const Samples& samples, const Body& body) const {
    const int tiles = samples.count * geometry_.tiles;
    const int chunks = divide_up(tiles, chunk_tiles_);
    for (int chunk = 0; chunk < chunks; ++chunk) body(share_of(tiles, chunk, chunks));
  }

  /// Calls `body(tile, offset of its rows, offset within a plane)` for each tile and phase.
  template <typename Body>
  void for_each_input_tile(const Samples& samples, Range chunk, const Body& body) const {
    const int phases = geometry_.phases;
    const int steps_read = (stage_.raw.steps - 1) * phases + stage_.taps.length;
    for (std::size_t index = chunk.begin; index < chunk.end; ++index) {
      const auto sample = static_cast<Stride>(index / geometry_.tiles);
      const auto start = static_cast<int>(index % geometry_.tiles) * geometry_.outputs * phases;
      for (int phase = 0; phase < phases; ++phase) {
        const int count = std::min(divide_up(steps_read - start - phase, phases), Tile::rows);
        body(Tile{0, count, input_width_, depth_, plane()},
             sample * samples.stride + Stride{start + phase} * input_width_,
             static_cast<Stride>(index - chunk.begin) * depth_ + Stride{phase} * input_width_);
      }
    }
  }

  /// Likewise. These tiles run backwards through their steps.
  template <typename Body>
  void for_each_output_tile(Range chunk, const Body& body) const {
    for (std::size_t index = chunk.begin; index < chunk.end; ++index) {
      const auto sample = static_cast<Stride>(index / geometry_.tiles);
      const auto start = static_cast<int>(index % geometry_.tiles) * geometry_.outputs;
      const int count = std::min(stage_.raw.steps - start, geometry_.outputs);
      body(Tile{geometry_.outputs - count, count, width_, -width_, plane()},
           (sample * stage_.raw.steps + start + count - 1) * width_,
           static_cast<Stride>(index - chunk.begin) * width_);
    }
  }

  void spread_input(const Samples& samples, Range chunk, float* x) const {
    for_each_input_tile(samples, chunk, [&](const Tile& tile, Stride rows, Stride planes) {
      context_.kernels.spread(tile, samples.input + rows, x + planes);
    });
  }

  const Context& context_;
  const Stage& stage_;
  Geometry geometry_;
  int input_width_;
  int depth_;  // A row of all phases.
  int width_;
  Stride matrix_;  // Floats of one tap or plane.
  int chunk_tiles_;
  std::size_t weight_;  // Packed [taps, width, depth].
  std::size_t bias_;
  std::vector<float> shares_;
  Buffer<float> transposed_;              // [taps, depth, width]
  Buffer<float> forward_weights_;         // [planes, depth, width]
  Buffer<float> backward_weights_;        // [planes, width, depth]
  std::vector<Buffer<float>> gradients_;  // Of `backward_weights_`, for each thread.
};

}  // namespace

bool suits_fourier_conv(const Stage& stage) {
  // The transforms of one channel of a tile take about as long as this many multiply-adds.
  constexpr double transform = 400;
  constexpr double most_weights = 8e6;  // Beyond this, reading the planes costs what they save.
  const Geometry geometry(stage);
  const double inputs = static_cast<double>(geometry.phases) * stage.input.channels;
  const double weights = Tile::planes * inputs * stage.width;
  const double direct = static_cast<double>(stage.weight.size) * stage.raw.steps;
  return geometry.taps < Tile::rows && stage.width > 2 && weights <= most_weights &&
         1.5 * geometry.tiles * (weights + transform * (inputs + stage.width)) < direct;
}

std::unique_ptr<Operator> make_fourier_conv(Context& context, const Stage& stage,
                                            const RowLayout& input) {
  return std::make_unique<FourierConv>(context, stage, input);
}

}  // namespace locusfit::fused
