//===- Threads.cpp - Blocks, warps and barriers ---------------------------===//
//
// Each processor is a thread of the host, and runs one block at a time. A
// block's threads are fibers, which take turns whenever one has to wait.
//
//===----------------------------------------------------------------------===//

#include "Simulator.h"

#include <cstring>
#include <memory>
#include <thread>
#include <ucontext.h>
#include <vector>

using namespace simulator;

namespace {

struct Fiber {
  ucontext_t context;
  bool isDone;
  uint32_t offered;
  char stack[128 << 10];
};

struct Barrier {
  int arrived = 0;
  int round = 0;
};

struct Processor {
  void runBlock();
  void wait(Barrier &barrier, int size);

  Kernel *kernel;
  std::vector<uint64_t> arguments;
  int64_t gridSize;
  int blockSize;
  std::unique_ptr<Fiber[]> fibers =
      std::make_unique_for_overwrite<Fiber[]>(blockSize);
  int64_t block = 0;
  int thread = 0;
  Barrier blockBarrier;
  Barrier warpBarriers[kMaxThreads / kWarpSize];
  ucontext_t scheduler;
};

thread_local Processor *current;

} // namespace

void Processor::runBlock() {
  void (*body)() = [] {
    current->kernel(current->arguments.data());
    current->fibers[current->thread].isDone = true;
  };
  for (int i = 0; i < blockSize; ++i) {
    auto &[context, isDone, offered, stack] = fibers[i];
    isDone = false;
    getcontext(&context);
    context.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof stack};
    context.uc_link = &scheduler;
    makecontext(&context, body, 0);
  }
  for (int running = blockSize; running > 0;
       thread = (thread + 1) % blockSize) {
    if (fibers[thread].isDone)
      continue;
    swapcontext(&scheduler, &fibers[thread].context);
    running -= fibers[thread].isDone;
  }
}

void Processor::wait(Barrier &barrier, int size) {
  int round = barrier.round;
  if (++barrier.arrived == size)
    barrier = {0, round + 1};
  while (barrier.round == round)
    swapcontext(&fibers[thread].context, &scheduler);
}

void simulator::run(Kernel *kernel, const MgbLaunch &launch,
                    const char *signature, const uint64_t *arguments) {
  auto work = [&](int64_t firstBlock) {
    Processor processor = {kernel,
                           {arguments, arguments + std::strlen(signature)},
                           launch.grid[0],
                           int(launch.block[0])};
    current = &processor;
    std::vector<std::vector<char>> shared;
    for (size_t i = 0; signature[i]; ++i)
      if (signature[i] == MGB_ARGUMENT_SHARED)
        processor.arguments[i] =
            uintptr_t(shared.emplace_back(arguments[i], '\xff').data());
    for (processor.block = firstBlock; processor.block < processor.gridSize;
         processor.block += kNumProcessors)
      processor.runBlock();
    current = nullptr;
  };
  std::jthread processors[kNumProcessors];
  for (int i = 0; i < kNumProcessors && i < launch.grid[0]; ++i)
    processors[i] = std::jthread(work, i);
}

// OpenCL C's built-in functions. C++ gives them the names that kernels call.
// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)

size_t get_local_id(unsigned) { return current->thread; }
size_t get_group_id(unsigned) { return current->block; }
size_t get_num_groups(unsigned) { return current->gridSize; }

void barrier(unsigned) {
  current->wait(current->blockBarrier, current->blockSize);
}

unsigned sub_group_shuffle_xor(unsigned value, unsigned mask) {
  Processor &processor = *current;
  int thread = processor.thread;
  Barrier &warp = processor.warpBarriers[thread / kWarpSize];
  processor.fibers[thread].offered = value;
  processor.wait(warp, kWarpSize);
  value = processor.fibers[thread ^ mask].offered;
  processor.wait(warp, kWarpSize);
  return value;
}

// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
