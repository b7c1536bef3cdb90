#include <algorithm>
#include <array>

#include "engine/fused/operator.hpp"
#include "engine/fused/projection.hpp"

namespace locusfit::fused {
namespace {

/// Rows (steps times samples) whose input is projected at once, and whose gates then stay in L2.
constexpr int chunk_rows = 72;

void copy_rows(const float* from, Stride from_row, float* to, Stride to_row, int rows, int width) {
  for (int row = 0; row < rows; ++row) std::copy_n(from + row * from_row, width, to + row * to_row);
}

/// One direction, over a group of samples. Everything is time-major, [step, sample, width], so that
/// a step is one small product and a chunk of steps one large product.
class Direction {
 public:
  Direction(Context& context, const Stage& stage, const RowLayout& input, int index)
      : kernels_(context.kernels),
        steps_(stage.input.steps),
        ahead_(index == 0 ? 1 : -1),
        input_width_(input.width()),
        width_(round_up(stage.width, kernels_.lanes)),
        input_(context, input, 1, gate_layout(stage), half(stage.weight, index),
               half(stage.bias, index)),
        recurrent_(context, RowLayout({stage.width}, kernels_.lanes), 1, gate_layout(stage),
                   half(stage.recurrent, index), std::nullopt),
        memories_(context.threads) {}

  void prepare(Part part) {
    input_.prepare(part);
    recurrent_.prepare(part);
  }

  void forward(Worker& worker, const float* x, int samples) {
    Memory& memory = memories_[worker.thread];
    const Stride state = Stride{samples} * width_;
    memory.gates.hold(4 * state * (worker.goes_back() ? steps_ : chunk_steps(samples)));
    for (auto* buffer : {&memory.cells, &memory.hidden}) {
      buffer->hold(state * (steps_ + 2));
      std::fill_n(at(*buffer, first_step() - ahead_, samples), state, 0.0F);
    }
    for_each_chunk(samples, ahead_, [&](int begin, int count) {
      float* const gates = memory.gates.data() + (worker.goes_back() ? 4 * state * begin : 0);
      input_.forward(worker, input_rows(x, begin, count, samples), gates);
      for_each_step(begin, count, ahead_, [&](int t) {
        float* const step_gates = gates + 4 * state * (t - begin);
        recurrent_.forward(worker, {at(memory.hidden, t - ahead_, samples), width_, samples},
                           step_gates);
        kernels_.lstm_step(cell_step(memory, t, samples, step_gates),
                           at(memory.hidden, t, samples));
      });
    });
  }

  /// `d_hidden` is [steps + 2, samples, width] with a spare step at either end, and `d_cell` the
  /// last cell state's gradient. Both are overwritten. Adds to `dx`.
  void backward(Worker& worker, const float* x, int samples, float* d_hidden, float* d_cell,
                float* dx) {
    Memory& memory = memories_[worker.thread];
    const Stride state = Stride{samples} * width_;
    for_each_chunk(samples, -ahead_, [&](int begin, int count) {
      for_each_step(begin, count, -ahead_, [&](int t) {
        float* const gates = memory.gates.data() + 4 * state * t;
        kernels_.lstm_step_backward(cell_step(memory, t, samples, gates),
                                    d_hidden + state * (t + 1), d_cell);
        recurrent_.add_input_gradient(worker, gates, samples, d_hidden + state * (t + 1 - ahead_),
                                      width_);
      });
      const float* const d_gates = memory.gates.data() + 4 * state * begin;
      const Rows previous{at(memory.hidden, begin - ahead_, samples), width_, count * samples};
      recurrent_.backward(worker, previous, d_gates, nullptr);
      input_.backward(worker, input_rows(x, begin, count, samples), d_gates,
                      dx + Stride{begin} * samples * input_width_);
    });
  }

  [[nodiscard]] const float* hidden_states(const Worker& worker, int samples) const {
    return at(memories_[worker.thread].hidden, 0, samples);
  }
  [[nodiscard]] const float* last_cells(const Worker& worker, int samples) const {
    return at(memories_[worker.thread].cells, steps_ - 1 - first_step(), samples);
  }

 private:
  struct Memory {
    Buffer<float> gates;   // [steps, samples, 4, width]; one chunk of steps when not training.
    Buffer<float> cells;   // [steps + 2, samples, width]: a zero step comes before the first.
    Buffer<float> hidden;  // Likewise.
  };

  static std::size_t half(Block block, int index) { return block.offset + block.size / 2 * index; }
  static int chunk_steps(int samples) { return std::max(chunk_rows / samples, 1); }

  [[nodiscard]] RowLayout gate_layout(const Stage& stage) const {
    return RowLayout({stage.width, stage.width, stage.width, stage.width}, kernels_.lanes);
  }
  [[nodiscard]] int first_step() const { return ahead_ > 0 ? 0 : steps_ - 1; }
  [[nodiscard]] float* at(const Buffer<float>& states, int t, int samples) const {
    return states.data() + Stride{t + 1} * samples * width_;
  }
  [[nodiscard]] Rows input_rows(const float* x, int begin, int count, int samples) const {
    return {x + Stride{begin} * samples * input_width_, input_width_, count * samples};
  }
  [[nodiscard]] kernels::LstmStep cell_step(const Memory& memory, int t, int samples,
                                            float* gates) const {
    return {samples, width_, gates, at(memory.cells, t - ahead_, samples),
            at(memory.cells, t, samples)};
  }

  template <typename Body>
  static void for_each_step(int begin, int count, int order, const Body& body) {
    for (int i = 0; i < count; ++i) body(begin + (order > 0 ? i : count - 1 - i));
  }

  template <typename Body>
  void for_each_chunk(int samples, int order, const Body& body) const {
    const int size = chunk_steps(samples);
    for_each_step(0, (steps_ + size - 1) / size, order,
                  [&](int chunk) { body(chunk * size, std::min(size, steps_ - chunk * size)); });
  }

  const kernels::KernelSet& kernels_;
  int steps_;
  int ahead_;  // 1 forwards, -1 backwards.
  int input_width_;
  int width_;
  Projection input_;
  Projection recurrent_;
  std::vector<Memory> memories_;  // One for each thread.
};

/// Turns samples into time-major order and back, around its two directions.
class BiLstm final : public Operator {
 public:
  BiLstm(Context& context, const Stage& stage, const RowLayout& input)
      : Operator(RowLayout({stage.width, stage.width}, context.kernels.lanes)),
        ends_only_(stage.operation == Operation::BiLstmEnds),
        steps_(stage.input.steps),
        input_width_(input.width()),
        width_(layout().width() / 2),
        directions_{Direction(context, stage, input, 0), Direction(context, stage, input, 1)},
        memories_(context.threads) {}

  [[nodiscard]] int samples_at_once() const override { return whole_group; }

  void prepare(Part part) override {
    for (Direction& direction : directions_) direction.prepare(part);
  }

  void forward(Worker& worker, const Samples& samples, float* raw) override {
    const int n = samples.count;
    const Stride x_step = Stride{n} * input_width_;
    float* const x = memories_[worker.thread].x.hold(x_step * steps_);
    for (Stride i = 0; i < n; ++i) {
      copy_rows(samples.input + i * samples.stride, input_width_, x + i * input_width_, x_step,
                steps_, input_width_);
    }
    for (Direction& direction : directions_) {
      direction.forward(worker, x, n);
      const float* const states =
          ends_only_ ? direction.last_cells(worker, n) : direction.hidden_states(worker, n);
      for (Stride i = 0; i < n; ++i) {
        copy_rows(states + i * width_, Stride{n} * width_, raw + i * raw_stride(), 2 * width_,
                  raw_steps(), width_);
      }
      raw += width_;
    }
  }

  void backward(Worker& worker, const Samples& samples, float* d_raw, float* d_input) override {
    Memory& memory = memories_[worker.thread];
    const int n = samples.count;
    const Stride x_step = Stride{n} * input_width_;
    const Stride state = Stride{n} * width_;
    float* const dx = memory.dx.hold(x_step * steps_);
    float* const d_cell = memory.d_states.hold(state * (steps_ + 3));
    float* const d_hidden = d_cell + state;
    std::fill_n(dx, x_step * steps_, 0.0F);
    for (Direction& direction : directions_) {
      std::fill_n(d_cell, state * (ends_only_ ? steps_ + 3 : 1), 0.0F);
      float* const d_states = ends_only_ ? d_cell : d_hidden + state;
      for (Stride i = 0; i < n; ++i) {
        copy_rows(d_raw + i * raw_stride(), 2 * width_, d_states + i * width_, state, raw_steps(),
                  width_);
      }
      direction.backward(worker, memory.x.data(), n, d_hidden, d_cell, dx);
      d_raw += width_;
    }
    for (Stride i = 0; i < n; ++i) {
      copy_rows(dx + i * input_width_, x_step, d_input + i * samples.stride, input_width_, steps_,
                input_width_);
    }
  }

 private:
  struct Memory {
    Buffer<float> x, dx, d_states;
  };

  [[nodiscard]] int raw_steps() const { return ends_only_ ? 1 : steps_; }
  [[nodiscard]] Stride raw_stride() const { return Stride{raw_steps()} * 2 * width_; }

  bool ends_only_;
  int steps_;
  int input_width_;
  int width_;  // Of one direction.
  std::array<Direction, 2> directions_;
  std::vector<Memory> memories_;  // One for each thread.
};

}  // namespace

std::unique_ptr<Operator> make_bilstm(Context& context, const Stage& stage,
                                      const RowLayout& input) {
  return std::make_unique<BiLstm>(context, stage, input);
}

}  // namespace locusfit::fused
