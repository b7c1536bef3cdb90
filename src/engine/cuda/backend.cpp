// What both engines share on a GPU: the state, the batches' way there, graphs, and waiting.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "core/log.hpp"
#include "core/module.hpp"
#include "engine/cuda/fused_passes.hpp"
#include "engine/cuda/launcher.hpp"
#include "engine/cuda/memory.hpp"
#include "engine/modules.hpp"

namespace locusfit {
namespace cuda {
namespace {

/// Held to capture, allocate or free. Libraries then sometimes wait for the whole GPU, which would
/// spoil another engine's capture. A step that replays its graph does not take it.
std::mutex setting_up;

/// An engine's own stream, handed on to a later engine: LibTorch keeps a workspace for every stream
/// that it has seen, so a sweep that made a new one for each trial would fill the GPU.
class Stream {
 public:
  explicit Stream(int gpu) : idle_(idle_streams()[gpu]) {
    check(cudaSetDevice(gpu));
    if (idle_.empty()) {
      check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    } else {
      stream_ = idle_.back();
      idle_.pop_back();
    }
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { idle_.push_back(stream_); }

  operator cudaStream_t() const { return stream_; }

 private:
  static std::map<int, std::vector<cudaStream_t>>& idle_streams() {
    static auto* const streams = new std::map<int, std::vector<cudaStream_t>>;
    return *streams;
  }

  std::vector<cudaStream_t>& idle_;
  cudaStream_t stream_ = nullptr;
};

using Event = Owned<cudaEvent_t, &cudaEventDestroy>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return Event(event);
}

/// Pinned memory for one batch on its way.
struct Parcel {
  Owned<void*, &cudaFreeHost> memory;
  Event sent = make_event();
};

/// Training, or prediction: its batch on the GPU, and the graph that reads it.
struct Route {
  BatchLayout layout;
  Array<std::byte> block;
  std::array<Parcel, 4> parcels;  // The host may be this many batches ahead.
  std::size_t turn = 0;
  Graph graph;
};

bool graphs_wanted() {
  const char* const setting = std::getenv("LOCUSFIT_CUDA_GRAPHS");
  return setting == nullptr || std::string_view(setting) != "0";
}

/// Windows to predict at once: their activations take a small share of the current GPU's memory.
std::size_t prediction_size(const Plan& plan) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return std::max<std::size_t>(total / 64 / sizeof(float) / plan.activations(), 1);
}

Batch inputs_of(const Batch& batch, Range windows) {
  const std::size_t length = batch.bases.size() / batch.size;
  const Base* const bases = batch.bases.data();
  Batch piece{windows.size(), {bases + windows.begin * length, bases + windows.end * length}};
  for (std::size_t window = windows.begin; window < windows.end; ++window) {
    const auto runs = batch.tracks[window];
    piece.tracks.runs.insert(piece.tracks.runs.end(), runs.begin(), runs.end());
    piece.tracks.finish_window();
  }
  return piece;
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Plan& plan, const EngineOptions& options, int gpu, ModelState state, Peers peers)
      : plan_(plan),
        peers_(std::move(peers)),
        gpu_(gpu),
        stream_(gpu),
        state_(std::move(state)),
        parameters_(upload(state_.parameters)),
        mean_(upload(state_.mean)),
        variance_(upload(state_.variance)),
        average_(upload(state_.average)),
        gradient_(plan.parameter_count(), stream_),
        loss_(1, stream_),
        training_{BatchLayout(plan, true)},
        predicting_{BatchLayout(plan, false)} {
    if (options.kind == EngineKind::Fused) {
      launcher_ = std::make_unique<Launcher>(stream_);
      passes_ = make_fused_passes(plan, options.precision, stream_);
    } else {
      launcher_.reset(
          LOCUSFIT_MODULE_FUNCTION("torch_cuda", locusfit_new_torch_launcher)(gpu, stream_));
      passes_.reset(LOCUSFIT_MODULE_FUNCTION("torch", locusfit_new_torch_passes)(
          plan, options.precision, options.threads, launcher_->gpu()));
    }
  }

  ~GpuBackend() override {
    try {
      finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a failed GPU or peer has been reported.
    }
    tearing_down_ = std::unique_lock(setting_up);
  }

  const ModelState& state() override {
    if (!state_is_current_) {
      download(parameters_, state_.parameters);
      download(mean_, state_.mean);
      download(variance_, state_.variance);
      download(average_, state_.average);
      state_is_current_ = true;
    }
    return state_;
  }

  void predict(const Batch& batch, std::span<float> logits) override {
    const float* const weights = (average_.size() > 0 ? average_ : parameters_).data();
    const std::size_t pieces = (batch.size + most_predicted_ - 1) / most_predicted_;
    for (std::size_t index = pieces; index-- > 0;) {  // The last is the largest.
      const Range piece = share_of(batch.size, index, pieces);
      const PackedBatch packed = send(inputs_of(batch, piece), predicting_);
      launch(predicting_,
             [this, packed, weights] { passes_->predict(packed, weights, logits_.data()); });
      const std::size_t each = plan_.logits_per_sample();
      download(logits_.data(), logits.subspan(piece.begin * each, piece.size() * each));
    }
  }

  void differentiate(const Batch& batch) override {
    launch(training_, [this, packed = send(batch, training_)] {
      passes_->differentiate(packed, parameters_.data(), gradient_.data(), loss_.data());
    });
  }

  /// Outside the graph, so that each rank may capture anew whenever its own batches grow.
  void sum_gradient() override {
    if (peers_.sum) peers_.sum({gradient_.data(), gradient_.size()}, stream_);
  }

  void update(const AdamStep& step) override {
    check(cudaSetDevice(gpu_));
    for (Array<float>* array : {&mean_, &variance_, &average_}) {
      if (array->size() > 0 || (array == &average_ && step.settings.average_decay <= 0)) continue;
      const auto lock = pause();
      *array = Array<float>(parameters_.size(), stream_);
      if (array == &average_ && predicting_.graph) drop_graphs();  // It reads other weights.
    }
    const StateArrays arrays{parameters_.data(), gradient_.data(), mean_.data(), variance_.data(),
                             average_.data()};
    launcher_->run([this, step, arrays] { passes_->update(step, arrays); });
    state_.steps = step.number;
    state_is_current_ = false;
  }

  std::span<float> gradient() override {
    download(gradient_, gradient_copy_);
    return gradient_copy_;
  }

  double take_loss() override {
    double loss = 0;
    download(loss_.data(), std::span(&loss, 1));
    check(cudaMemsetAsync(loss_.data(), 0, loss_.bytes(), stream_));
    return loss;
  }

 private:
  /// Polls: a call that blocks would never return if a peer's share of a sum did not come.
  void await(const Event& event) const {
    const Stopwatch clock;
    cudaError_t status = cudaSuccess;
    while ((status = cudaEventQuery(event.get())) == cudaErrorNotReady) {
      cudaGetLastError();
      const double seconds = clock.seconds();
      if (peers_.watch) peers_.watch(seconds);
      if (seconds > 100e-6) std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    check(status);
  }

  /// Waits for everything on the stream.
  void finish() const {
    check(cudaSetDevice(gpu_));
    check(cudaEventRecord(finished_.get(), stream_));
    await(finished_);
  }

  [[nodiscard]] std::unique_lock<std::mutex> pause() const {
    finish();
    return std::unique_lock(setting_up);
  }

  [[nodiscard]] Array<float> upload(const std::vector<float>& values) const {
    Array<float> array(values.size(), stream_);
    if (values.empty()) return array;
    check(cudaMemcpyAsync(array.data(), values.data(), array.bytes(), cudaMemcpyHostToDevice,
                          stream_));
    return array;
  }

  template <typename T>
  void download(const T* from, std::span<T> to) const {
    if (to.empty()) return;
    finish();  // A copy to ordinary memory blocks.
    check(cudaMemcpyAsync(to.data(), from, to.size_bytes(), cudaMemcpyDeviceToHost, stream_));
    finish();
  }

  void download(const Array<float>& from, std::vector<float>& to) const {
    to.resize(from.size());
    download(from.data(), std::span(to));
  }

  /// Always both: some versions of LibTorch free a stream's cuBLAS workspace with any one graph.
  void drop_graphs() { training_.graph = predicting_.graph = nullptr; }

  PackedBatch send(const Batch& batch, Route& route) {
    check(cudaSetDevice(gpu_));
    if (BatchLayout layout = route.layout; layout.grow_for(batch)) {
      const auto lock = pause();
      if (route.graph) drop_graphs();
      route.block = Array<std::byte>(layout.bytes(), stream_);
      for (Parcel& parcel : route.parcels) {
        void* memory = nullptr;
        check(cudaHostAlloc(&memory, layout.bytes(), cudaHostAllocDefault));
        parcel.memory.reset(memory);
      }
      if (&route == &predicting_) {
        logits_ = Array<float>(layout.size() * plan_.logits_per_sample(), stream_);
      }
      route.layout = layout;
    }
    const Parcel& parcel = route.parcels[route.turn++ % route.parcels.size()];
    await(parcel.sent);
    route.layout.pack(batch, static_cast<std::byte*>(parcel.memory.get()));
    check(cudaMemcpyAsync(route.block.data(), parcel.memory.get(), route.layout.bytes(),
                          cudaMemcpyHostToDevice, stream_));
    check(cudaEventRecord(parcel.sent.get(), stream_));
    return route.layout.view(route.block.data());
  }

  /// The first time, the work is run directly, which also lets it allocate, and then captured.
  void launch(Route& route, const Work& work) {
    if (route.graph) return check(cudaGraphLaunch(route.graph.get(), stream_));
    const auto lock = pause();
    launcher_->run(work);
    if (use_graphs_) route.graph = launcher_->capture(work);
  }

  std::unique_lock<std::mutex> tearing_down_;  // First, so that it outlasts all that is freed.
  const Plan& plan_;
  Peers peers_;
  int gpu_;
  bool use_graphs_ = graphs_wanted();
  Stream stream_;
  Event finished_ = make_event();
  std::size_t most_predicted_ = prediction_size(plan_);
  ModelState state_;
  bool state_is_current_ = true;
  std::vector<float> gradient_copy_;
  Array<float> parameters_, mean_, variance_, average_, gradient_, logits_;
  Array<double> loss_;
  std::unique_ptr<Launcher> launcher_;
  std::unique_ptr<Passes> passes_;
  Route training_;
  Route predicting_;
};

}  // namespace
}  // namespace cuda

Backend* locusfit_new_gpu_backend(const Plan& plan, const EngineOptions& options, ModelState state,
                                  Peers peers) {
  const std::lock_guard lock(cuda::setting_up);
  return new cuda::GpuBackend(plan, options, options.gpu.value_or(0), std::move(state),
                              std::move(peers));
}

}  // namespace locusfit
