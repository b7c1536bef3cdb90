// All that the torch engine does differently on a GPU: its stream, and capture through LibTorch,
// whose allocator must set a graph's memory aside.

#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/core/AutogradState.h>
#include <c10/cuda/CUDAGuard.h>

#include "engine/cuda/launcher.hpp"
#include "engine/modules.hpp"

namespace locusfit {
namespace {

class TorchLauncher final : public cuda::Launcher {
 public:
  TorchLauncher(int gpu, cudaStream_t stream) : Launcher(stream), gpu_(gpu) {
    at::Context& context = at::globalContext();
    context.lazyInitDevice(at::kCUDA);
    context.setDeterministicCuDNN(true);
    context.setAllowTF32CuDNN(false);  // fp32 means fp32.
  }

  /// Gives this engine's cached memory back, for engines on other streams.
  ~TorchLauncher() override {
    try {
      c10::cuda::CUDACachingAllocator::emptyCache();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a failed GPU has been reported.
    }
  }

  [[nodiscard]] std::optional<int> gpu() const override { return gpu_; }

  void run(const cuda::Work& work) override {
    // Autograd stays on this thread, and so with this thread's cuDNN and cuBLAS handles and
    // capture.
    c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
    try {
      const c10::cuda::CUDAStreamGuard guard(
          c10::cuda::getStreamFromExternal(stream_, static_cast<c10::DeviceIndex>(gpu_)));
      work();
    } catch (const c10::OutOfMemoryError&) {
      kernels::cuda::fail_for_memory();
    } catch (const c10::Error& error) {
      kernels::cuda::fail(error.what_without_backtrace());
    }
  }

  cuda::Graph capture(const cuda::Work& work) override {
    cuda::Graph result;
    run([&] {
      c10::cuda::CUDACachingAllocator::emptyCache();  // The graph cannot use what the first run
                                                      // left.
      const auto graph = std::make_shared<at::cuda::CUDAGraph>();
      graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
      try {
        work();
      } catch (...) {
        abandon(*graph);
        throw;
      }
      graph->capture_end();
      // Launched without CUDAGraph::replay, which touches a random generator that all threads
      // share and that the passes never use.
      result = cuda::Graph(graph, graph->raw_cuda_graph_exec());
    });
    return result;
  }

 private:
  static void abandon(at::cuda::CUDAGraph& graph) {
    try {
      graph.capture_end();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first error is the one to report.
    }
  }

  int gpu_;
};

}  // namespace

cuda::Launcher* locusfit_new_torch_launcher(int gpu, void* stream) {
  return new TorchLauncher(gpu, static_cast<cudaStream_t>(stream));
}

}  // namespace locusfit
