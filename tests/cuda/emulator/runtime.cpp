#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "cuda/emulator/emulator.hpp"

using locusfit::emulator::Task;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUgraph_st {
  std::vector<Task> tasks;
};
struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  std::deque<Task> tasks;
  std::size_t done = 0;
  CUgraph_st* capture = nullptr;
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::size_t after = 0;  // Tasks of the stream.
};
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace locusfit::emulator {
namespace {

thread_local bool this_thread_captures = false;
std::atomic<int> captures = 0;

std::size_t setting(const char* name, std::size_t otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

std::size_t device_bytes() { return setting("EMULATED_GPU_BYTES", std::size_t{16} << 30); }

std::vector<std::size_t> visible_devices() {
  const std::size_t count = setting("EMULATED_GPUS", 1);
  std::vector<std::size_t> devices;
  if (const char* const list = std::getenv("CUDA_VISIBLE_DEVICES")) {
    std::istringstream stream(list);
    for (std::size_t device = 0; stream >> device && device < count; stream.ignore()) {
      devices.push_back(device);
    }
  } else {
    while (devices.size() < count) devices.push_back(devices.size());
  }
  return devices;
}

/// Allocations of one kind.
class Heap {
 public:
  cudaError_t allocate(void** result, std::size_t bytes, std::size_t limit) {
    if (this_thread_captures) return cudaErrorStreamCaptureUnsupported;
    const std::lock_guard lock(mutex_);
    if (used_ + bytes > limit) return cudaErrorMemoryAllocation;
    *result = std::memset(std::malloc(bytes), 0xff, bytes);
    used_ += sizes_[static_cast<const char*>(*result)] = bytes;
    return cudaSuccess;
  }

  cudaError_t release(void* memory) {
    if (this_thread_captures) violation("memory was freed during a capture");
    const std::lock_guard lock(mutex_);
    const auto block = sizes_.extract(static_cast<const char*>(memory));
    if (block.empty()) violation("memory was freed that had not been allocated");
    used_ -= block.mapped();
    std::free(memory);
    return cudaSuccess;
  }

  bool holds(const void* start, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto block = sizes_.upper_bound(static_cast<const char*>(start));
    if (block == sizes_.begin()) return false;
    --block;
    return static_cast<const char*>(start) + bytes <= block->first + block->second;
  }

 private:
  std::mutex mutex_;
  std::map<const char*, std::size_t> sizes_;
  std::size_t used_ = 0;
};

Heap device_heap;
Heap pinned_heap;

bool advance_to(cudaStream_t stream, std::size_t done) {
  while (stream->done < done && stream->tasks.front()()) {
    stream->tasks.pop_front();
    ++stream->done;
    ++counts().tasks_run;
  }
  return stream->done >= done;
}

}  // namespace

void enqueue_task(cudaStream_t stream, Task task) {
  if (stream == nullptr) violation("work was put on the default stream");
  if (stream->capture != nullptr) return stream->capture->tasks.push_back(std::move(task));
  stream->tasks.push_back(std::move(task));
}

void enqueue(cudaStream_t stream, const std::function<void()>& work) {
  enqueue_task(stream, [work] {
    work();
    return true;
  });
}

bool advance(cudaStream_t stream) {
  return advance_to(stream, stream->done + stream->tasks.size());
}

bool is_device_memory(const void* start, std::size_t bytes) {
  return device_heap.holds(start, bytes);
}

bool is_capturing() { return captures > 0; }

Counts& counts() {
  thread_local Counts mine;
  return mine;
}

void violation(const char* what) {
  std::fprintf(stderr, "emulated GPU: %s\n", what);
  std::abort();
}

}  // namespace locusfit::emulator

using namespace locusfit::emulator;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorStreamCaptureUnsupported ? "not permitted during a capture"
                                                    : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(visible_devices().size());
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {.name = "Emulated GPU", .totalGlobalMem = device_bytes(), .major = 9};
  properties->uuid.bytes[0] = static_cast<char>(visible_devices().at(device));
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return std::cmp_less(device, visible_devices().size()) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = device_bytes();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return device_heap.allocate(memory, bytes, device_bytes());
}
cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned) {
  return pinned_heap.allocate(memory, bytes, SIZE_MAX);
}
cudaError_t cudaFree(void* memory) { return device_heap.release(memory); }
cudaError_t cudaFreeHost(void* memory) { return pinned_heap.release(memory); }

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  if (!is_device_memory(memory, bytes)) return cudaErrorInvalidValue;
  enqueue(stream, [=] {
    // It may have been freed since, after a failure: the real cudaFree waits for the stream.
    if (is_device_memory(memory, bytes)) std::memset(memory, value, bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool upload = kind == cudaMemcpyHostToDevice;
  if (!is_device_memory(upload ? to : from, bytes)) return cudaErrorInvalidValue;
  if (upload && !pinned_heap.holds(from, bytes)) {  // Ordinary memory is read before this returns.
    enqueue(stream, [to, copy = std::string(static_cast<const char*>(from), bytes)] {
      std::memcpy(to, copy.data(), copy.size());
    });
  } else {
    enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  }
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {stream, stream->done + stream->tasks.size()};
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  if (this_thread_captures) return cudaErrorStreamCaptureUnsupported;
  const bool reached = event->stream == nullptr || advance_to(event->stream, event->after);
  return reached ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  if (mode != cudaStreamCaptureModeThreadLocal) violation("a capture would disturb other threads");
  stream->capture = new CUgraph_st;
  this_thread_captures = true;
  ++captures;
  ++counts().captures;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = std::exchange(stream->capture, nullptr);
  this_thread_captures = false;
  --captures;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long) {
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  for (const Task& task : graph->tasks) enqueue_task(stream, task);
  ++counts().replays;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
  delete graph;
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
