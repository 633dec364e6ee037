//===- CpuCount.h - How many CPUs the process may use -----------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_CPUCOUNT_H
#define MGB_LIB_RUNTIME_CPUCOUNT_H

#include <string>

namespace mlir::mgb::runtime {

/// The lesser of `cpus` and the CPU quota of the process's control groups,
/// rounded up. `root` is the folder that holds `proc` and `sys`.
int limitToQuota(int cpus, const std::string &root);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_CPUCOUNT_H
