//===- Simulator.h - A GPU made of the CPU's threads ------------*- C++ -*-===//

#ifndef MGB_EXAMPLES_DRIVER_SIMULATOR_H
#define MGB_EXAMPLES_DRIVER_SIMULATOR_H

#include "Mgb/Runtime/Driver.h"

#include <string>

namespace simulator {

constexpr int kWarpSize = 32;
constexpr int kNumProcessors = 3;
constexpr int kMaxThreads = 128;

/// One thread of a kernel, given its arguments in slots of 8 bytes.
using Kernel = void(const uint64_t *arguments);

/// What precedes a kernel's name in the library that `compile` gives.
constexpr const char *kEntryPrefix = "simulator_";

/// Compiles LLVM IR, and returns a handle for `dlsym`, or else sets `log`.
void *compile(const std::string &ir, std::string &log);

/// Runs a one-dimensional grid to its end.
void run(Kernel *kernel, const MgbLaunch &launch, const char *signature,
         const uint64_t *arguments);

} // namespace simulator

#endif // MGB_EXAMPLES_DRIVER_SIMULATOR_H
