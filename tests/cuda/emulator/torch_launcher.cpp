// Module "torch_cuda" for the emulator: LibTorch's CPU operations, each pass as one task of the
// stream, over the emulated device's memory.

#include "cuda/emulator/emulator.hpp"
#include "engine/cuda/launcher.hpp"
#include "engine/modules.hpp"

namespace locusfit {

cuda::Launcher* locusfit_new_torch_launcher(int /*gpu*/, void* stream) {
  struct OnHost final : cuda::Launcher {
    using Launcher::Launcher;
    void run(const cuda::Work& work) override { emulator::enqueue(stream_, work); }
  };
  return new OnHost(static_cast<cudaStream_t>(stream));
}

}  // namespace locusfit
