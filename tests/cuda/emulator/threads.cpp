// A block's threads are fibers. Each warp runs on for as long as it can, and the order of blocks,
// warps and lanes turns round from launch to launch, so a missing barrier gives a wrong result.

#include "cuda/emulator/threads.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <span>

#include "cuda/emulator/emulator.hpp"

uint3 threadIdx, blockIdx, blockDim, gridDim;  // NOLINT(readability-identifier-naming)

namespace {

using locusfit::emulator::violation;

constexpr int warp_size = 32;

enum class State { AtShuffle, AtBarrier, Done };

/// The compiler's own setjmp, which the sanitizers do not intercept and which makes no system call.
using Place = std::array<void*, 5>;

struct Fiber {
  Place place{};
  State state = State::Done;
  double given = 0;
  double taken = 0;
  unsigned source = 0;
};

std::mutex one_kernel_at_a_time;
std::array<Fiber, 1024> fibers;
int fibers_started = 0;
Place scheduler;
const std::function<void()>* running = nullptr;
bool backwards = false;

// These are called through volatile pointers, so that the compiler assumes nothing of their
// effects.
void (*const volatile jump)(Place&) = [](Place& to) { __builtin_longjmp(to.data(), 1); };

void (*const volatile switch_over)(Place&, Place&) = [](Place& from, Place& to) {
  if (__builtin_setjmp(from.data()) == 0) jump(to);
};

void pause_as(State state) {
  fibers[threadIdx.x].state = state;
  switch_over(fibers[threadIdx.x].place, scheduler);
}

void (*const volatile start_fiber)() = [] {
  constexpr std::size_t stack_bytes = 256 << 10;  // Enough for a sanitizer's report.
  static ucontext_t context;
  getcontext(&context);
  // Sizes differ, or all the stacks' tops would compete for the same cache lines.
  context.uc_stack.ss_size = stack_bytes - fibers_started % 64 * 320;
  context.uc_stack.ss_sp = std::malloc(stack_bytes);
  const auto serve = [] {
    for (;;) {
      pause_as(State::Done);
      (*running)();
    }
  };
  makecontext(&context, serve, 0);
  threadIdx.x = fibers_started++;
  if (__builtin_setjmp(scheduler.data()) == 0) setcontext(&context);
};

long in_turn(long index, long count) { return backwards ? count - 1 - index : index; }

/// Whether all of them are in `state`. Some but not all would hang a GPU.
bool all_wait(std::span<Fiber> group, State state) {
  const auto count = std::ranges::count(group, state, &Fiber::state);
  if (count > 0 && count < std::ssize(group)) violation("threads diverged at a barrier or shuffle");
  return count > 0;
}

void run_warp(int first, int lanes) {
  const std::span warp(&fibers[first], lanes);
  for (;;) {
    for (int lane = 0; lane < lanes; ++lane) {
      threadIdx.x = first + in_turn(lane, lanes);
      switch_over(scheduler, fibers[threadIdx.x].place);
    }
    if (!all_wait(warp, State::AtShuffle)) return;
    if (lanes < warp_size) violation("a shuffle names lanes that do not exist");
    for (Fiber& fiber : warp) fiber.taken = warp[fiber.source].given;
  }
}

void run_block(int threads) {
  const int warps = (threads + warp_size - 1) / warp_size;
  do {
    for (int warp = 0; warp < warps; ++warp) {
      const auto first = static_cast<int>(in_turn(warp, warps) * warp_size);
      run_warp(first, std::min(warp_size, threads - first));
    }
  } while (all_wait(std::span(fibers).first(threads), State::AtBarrier));
}

}  // namespace

void __syncthreads() { pause_as(State::AtBarrier); }  // NOLINT

double exchange_in_warp(double value, unsigned lane) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.given = value;
  fiber.source = lane;
  pause_as(State::AtShuffle);
  return fiber.taken;
}

void launch_on_host(cudaStream_t stream, long blocks, int threads,
                    const std::function<void()>& kernel) {
  if (blocks < 1 || threads < 1 || threads > std::ssize(fibers))
    violation("a launch's size is invalid");
  locusfit::emulator::enqueue(stream, [=] {
    const std::lock_guard lock(one_kernel_at_a_time);
    while (fibers_started < threads) start_fiber();
    running = &kernel;
    backwards = !backwards;
    gridDim.x = blocks;
    blockDim.x = threads;
    for (long block = 0; block < blocks; ++block) {
      blockIdx.x = in_turn(block, blocks);
      run_block(threads);
    }
  });
}
