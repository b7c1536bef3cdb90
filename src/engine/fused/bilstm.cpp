#include <algorithm>
#include <array>

#include "engine/fused/operator.hpp"
#include "engine/fused/projection.hpp"

namespace locusfit::fused {
namespace {

using kernels::Strided;

/// Rows (steps times samples) whose input is projected at once, and whose gates then stay in L2.
constexpr int chunk_rows = 288;

/// Added to the distance between samples, so that their rows lie in different sets of the cache.
constexpr Stride skew = 16;

void copy_rows(Strided from, Strided to, int rows, int width) {
  for (Stride i = 0; i < rows; ++i) {
    std::copy_n(from.data + i * from.row, width, to.data + i * to.row);
  }
}

/// One direction, over a group of samples. A step is one small product over the samples, and a
/// sample's chunk of steps is one large product. Input and output stay where they are.
class Direction {
 public:
  Direction(Context& context, const Stage& stage, const RowLayout& input, int index)
      : kernels_(context.kernels),
        ends_only_(stage.operation == Operation::BiLstmEnds),
        steps_(stage.input.steps),
        ahead_(index == 0 ? 1 : -1),
        input_width_(input.width()),
        units_(stage.width),
        width_(round_up(units_, kernels_.lanes)),
        input_(context, input, 1, layout(4 * units_), half(stage.weight, index),
               half(stage.bias, index)),
        recurrent_(context, layout(units_), 1, layout(4 * units_), half(stage.recurrent, index),
                   std::nullopt),
        gate_width_(input_.width()),
        memories_(context.threads) {}

  void prepare(Part part) {
    input_.prepare(part);
    recurrent_.prepare(part);
  }

  /// `raw` points at this direction's half of the first row.
  void forward(Worker& worker, const Samples& samples, float* raw) {
    const int n = samples.count;
    const History history = history_of(worker, n);
    std::fill_n(history.cell(before_first()), Stride{n} * width_, 0.0F);
    const Strided start = history.hidden(before_first());
    for (Stride i = 0; i < n; ++i) std::fill_n(start.data + i * start.row, width_, 0.0F);

    const int chunk = overlap(samples) ? chunk_rows : chunk_steps(n);
    for_each_chunk(chunk, ahead_, [&](int begin, int count) {
      fetch(worker, history, begin, count);
      const Strided projected = project(worker, samples, begin, count);
      for_each_step(begin, count, ahead_, [&](int t) {
        const Strided previous = history.hidden(t - ahead_);
        recurrent_.forward(worker, {previous.data, previous.row, n},
                           {projected.data + Stride{t - begin} * gate_width_, projected.row, n},
                           history.gates(t));
        kernels_.lstm_step(step_of(history, t, n), history.hidden(t), output_at(raw, t));
      });
    });
    if (ends_only_) {
      copy_rows({history.cell(steps_ - 1 - before_first() - ahead_), width_},
                {raw, Stride{2} * width_}, n, width_);
    }
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float* d_input) {
    const int n = samples.count;
    const History history = history_of(worker, n);
    const Stride state = Stride{n} * width_;
    float* const d_cell = memories_[worker.thread].d_states.hold(2 * state);
    float* const d_hidden = d_cell + state;
    std::fill_n(d_cell, 2 * state, 0.0F);
    if (ends_only_) copy_rows({d_raw, Stride{2} * width_}, {d_cell, width_}, n, width_);

    // The skew is a whole row here, so that the padding columns, never written, stay zero.
    const Stride stride = Stride{chunk_steps(n) + 1} * gate_width_;
    float* const d_gates = memories_[worker.thread].d_gates.hold(n * stride);
    for_each_chunk(chunk_steps(n), -ahead_, [&](int begin, int count) {
      for_each_step(begin, count, -ahead_, [&](int t) {
        float* const step_gates = d_gates + Stride{t - begin} * gate_width_;
        kernels_.lstm_step_backward(step_of(history, t, n), d_hidden, output_at(d_raw, t), d_cell,
                                    {step_gates, stride});
        recurrent_.input_gradient(worker, {step_gates, stride, n}, d_hidden);
      });
      fetch(worker, history, begin - ahead_ * chunk_steps(n), chunk_steps(n));
      const Strided previous = history.hidden(begin - ahead_);
      for (Stride i = 0; i < n; ++i) {
        const Stride at = i * samples.stride + Stride{begin} * input_width_;
        input_.backward(worker, {samples.input + at, input_width_, count}, d_gates + i * stride,
                        d_input + at);
        if (!worker.trains()) continue;
        recurrent_.backward(worker, {previous.data + i * previous.row, width_, count},
                            d_gates + i * stride, nullptr);
      }
    });
  }

 private:
  struct Memory {
    Buffer<float> steps, hidden, projected, d_gates, d_states;
  };

  /// Where the values of step t are, from -1 to `steps`. If nothing goes back, all steps share one
  /// place.
  struct History {
    const Memory& memory;
    Stride step, gates_size, hidden_step, hidden_row;

    [[nodiscard]] float* gates(int t) const { return memory.steps.data() + (t + 1) * step; }
    [[nodiscard]] float* cell(int t) const { return gates(t) + gates_size; }
    [[nodiscard]] Strided hidden(int t) const {
      return {memory.hidden.data() + (t + 1) * hidden_step, hidden_row};
    }
  };

  /// A step has its samples' gates and then their cells. Hidden states are [sample, step, width].
  History history_of(const Worker& worker, Stride samples) {
    Memory& memory = memories_[worker.thread];
    const Stride kept = worker.goes_back() ? steps_ + 2 : 1;
    const Stride step = samples * (gate_width_ + width_);
    const Stride hidden_row = worker.goes_back() ? kept * width_ + skew : width_;
    memory.steps.hold(kept * step);
    memory.hidden.hold(samples * hidden_row);
    if (!worker.goes_back()) return {memory, 0, samples * gate_width_, 0, hidden_row};
    return {memory, step, samples * gate_width_, width_, hidden_row};
  }

  /// Has the next products fetch those of the steps [begin, begin + count) that exist.
  void fetch(Worker& worker, const History& history, int begin, int count) const {
    if (begin < 0 || begin >= steps_) return;
    worker.upcoming = {history.gates(begin), std::min(count, steps_ - begin) * history.step};
  }

  /// Whether the samples are windows that slide over one input.
  [[nodiscard]] bool overlap(const Samples& samples) const {
    return samples.stride < Stride{std::min(steps_, chunk_rows / 4)} * input_width_;
  }

  /// The input's part of the gates at some steps. Returns each sample's first row.
  Strided project(Worker& worker, const Samples& samples, int begin, int count) {
    Buffer<float>& projected = memories_[worker.thread].projected;
    const float* const x = samples.input + Stride{begin} * input_width_;
    if (overlap(samples)) {
      const auto hop = static_cast<int>(samples.stride / input_width_);
      const int rows = (samples.count - 1) * hop + count;
      input_.forward(worker, {x, input_width_, rows}, projected.hold(Stride{rows} * gate_width_));
      return {projected.data(), Stride{hop} * gate_width_};
    }
    const Stride stride = Stride{count} * gate_width_ + skew;
    projected.hold(samples.count * stride);
    for (Stride i = 0; i < samples.count; ++i) {
      input_.forward(worker, {x + i * samples.stride, input_width_, count},
                     projected.data() + i * stride);
    }
    return {projected.data(), stride};
  }

  static std::size_t half(Block block, int index) { return block.offset + block.size / 2 * index; }

  [[nodiscard]] int chunk_steps(int samples) const {
    const int chunks = divide_up(steps_, std::clamp(chunk_rows / samples, 1, 96));
    return round_up(divide_up(steps_, chunks), kernels_.tile_rows);
  }
  [[nodiscard]] RowLayout layout(int channels) const { return {{channels}, kernels_.lanes}; }
  [[nodiscard]] int before_first() const { return ahead_ > 0 ? -1 : steps_; }
  [[nodiscard]] Strided output_at(float* raw, int t) const {
    return {ends_only_ ? nullptr : raw + Stride{t} * 2 * width_, Stride{steps_} * 2 * width_};
  }
  [[nodiscard]] kernels::LstmStep step_of(const History& history, int t, int samples) const {
    return {samples,        units_, width_, gate_width_, history.gates(t), history.cell(t - ahead_),
            history.cell(t)};
  }

  template <typename Body>
  static void for_each_step(int begin, int count, int order, const Body& body) {
    for (int i = 0; i < count; ++i) body(begin + (order > 0 ? i : count - 1 - i));
  }

  template <typename Body>
  void for_each_chunk(int size, int order, const Body& body) const {
    for_each_step(0, divide_up(steps_, size), order,
                  [&](int chunk) { body(chunk * size, std::min(size, steps_ - chunk * size)); });
  }

  const kernels::KernelSet& kernels_;
  bool ends_only_;  // Whether the output is the last cell state, or every hidden state.
  int steps_;
  int ahead_;  // 1 forwards, -1 backwards.
  int input_width_;
  int units_;
  int width_;
  Projection input_;
  Projection recurrent_;
  int gate_width_;
  std::vector<Memory> memories_;  // One for each thread.
};

class BiLstm final : public Operator {
 public:
  BiLstm(Context& context, const Stage& stage, const RowLayout& input)
      : Operator(RowLayout({stage.width, stage.width}, context.kernels.lanes)),
        directions_{Direction(context, stage, input, 0), Direction(context, stage, input, 1)} {}

  [[nodiscard]] int samples_at_once() const override { return whole_group; }

  void prepare(Part part) override {
    for (Direction& direction : directions_) direction.prepare(part);
  }

  void forward(Worker& worker, const Samples& samples, float* raw) override {
    directions_[0].forward(worker, samples, raw);
    directions_[1].forward(worker, samples, raw + layout().width() / 2);
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float* d_input) override {
    directions_[0].backward(worker, samples, d_raw, d_input);
    directions_[1].backward(worker, samples, d_raw + layout().width() / 2, d_input);
  }

 private:
  std::array<Direction, 2> directions_;
};

}  // namespace

std::unique_ptr<Operator> make_bilstm(Context& context, const Stage& stage,
                                      const RowLayout& input) {
  return std::make_unique<BiLstm>(context, stage, input);
}

}  // namespace locusfit::fused
