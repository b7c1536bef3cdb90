#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kernels/cuda/check.hpp"

namespace locusfit::cuda {

using kernels::cuda::check;

using Work = std::function<void()>;
/// Ready for cudaGraphLaunch, and owner of whatever memory its capture took.
using Graph = std::shared_ptr<CUgraphExec_st>;

/// Puts passes on a stream, directly or through a graph. As it is, it serves passes that know their
/// stream and allocate nothing after their first run; LibTorch needs more.
class Launcher {
 public:
  explicit Launcher(cudaStream_t stream) : stream_(stream) {}
  virtual ~Launcher() = default;

  /// The device whose memory the passes must address; none for the host's.
  [[nodiscard]] virtual std::optional<int> gpu() const { return std::nullopt; }

  virtual void run(const Work& work) { work(); }

  /// Records `work`, which has been run before, without running it. Other threads may go on using
  /// the GPU meanwhile.
  virtual Graph capture(const Work& work) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    try {
      run(work);
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      cudaGetLastError();  // A spoilt capture ends with an error, which the next launch would
                           // report.
      throw;
    }
    check(cudaStreamEndCapture(stream_, &graph));
    cudaGraphExec_t executable = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphDestroy(graph);
    check(status);
    return {executable, cudaGraphExecDestroy};
  }

 protected:
  cudaStream_t stream_;
};

}  // namespace locusfit::cuda
