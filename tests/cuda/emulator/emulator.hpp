#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

/// A GPU on the host: the runtime and cuBLAS calls that the engine makes, and kernels' threads.
///
/// It is as unhelpful as a GPU may be. A stream runs nothing until something waits for it, new
/// memory holds NaN, a graph replays the arguments that it captured, and what CUDA forbids during a
/// capture fails. EMULATED_GPUS is the number of devices (1), EMULATED_GPU_BYTES their memory.
namespace locusfit::emulator {

/// Returns whether it has finished; if not, it is called again later.
using Task = std::function<bool()>;

/// Puts work on a stream, or in the graph that the stream is capturing.
void enqueue(cudaStream_t stream, const std::function<void()>& work);
void enqueue_task(cudaStream_t stream, Task task);

/// Runs as much of the stream as can run. Returns whether nothing is left.
bool advance(cudaStream_t stream);

/// Whether the bytes lie within one allocation of cudaMalloc.
bool is_device_memory(const void* start, std::size_t bytes);
/// Whether any thread is capturing.
bool is_capturing();

/// Of this thread, since it began.
struct Counts {
  int captures = 0;
  int replays = 0;
  int tasks_run = 0;
};
Counts& counts();

/// Ends the test program: the engine broke a rule of CUDA's that has no error code.
[[noreturn]] void violation(const char* what);

}  // namespace locusfit::emulator
