#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "comm/world.hpp"

namespace locusfit {

/// The number of this rank's GPU, given the ids of those that it sees. Collective. Throws on every
/// rank if two of them would share a GPU.
int choose_gpu(const World& world, const std::vector<std::string>& visible);

/// The ranks' GPUs, joined by NCCL. Use it from the thread that uses the World.
///
/// If NCCL fails on any rank, or a rank waits for longer than LOCUSFIT_NCCL_TIMEOUT seconds, every
/// rank that is waiting aborts its communicator and throws an Error that names the culprit.
class GpuRanks {
 public:
  virtual ~GpuRanks() = default;

  /// Puts on `stream`, a cudaStream_t, the replacement of device memory by its sum over the ranks.
  /// Waits for the other ranks to do so too, but not for any GPU.
  virtual void sum(std::span<float> values, void* stream) = 0;
  /// Call this over and over while waiting for the stream, with the seconds waited so far.
  virtual void watch(double seconds) = 0;
};

/// Collective, among several ranks. The world must outlive the result.
std::unique_ptr<GpuRanks> connect_gpus(const World& world, int gpu);

/// What module "nccl" exports (see core/module.hpp).
extern "C" {
GpuRanks* locusfit_new_nccl_ranks(const World& world, int gpu, double timeout,
                                  const std::vector<std::string>& hosts);
int locusfit_nccl_version();
}

}  // namespace locusfit
