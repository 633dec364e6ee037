//===- Workloads.h - What the benchmark computes ----------------*- C++ -*-===//

#ifndef MGB_BENCHMARKS_WORKLOADS_H
#define MGB_BENCHMARKS_WORKLOADS_H

#include "HandWritten.h"

#include <span>
#include <string>

namespace mlir::mgb::bench {

/// One computation, written three times.
struct Workload {
  const char *name;
  size_t numInputs;
  /// A function of `!matrix` values, which may use `!column` too.
  const char *function;
  Kernel *handWritten;
  /// Computes one row in double precision.
  void (*reference)(const Operands &operands, size_t row,
                    std::span<double> result);

  /// The IR for matrices of `rows` rows.
  std::string getSource(size_t rows) const;
};

std::span<const Workload> getWorkloads();

} // namespace mlir::mgb::bench

#endif // MGB_BENCHMARKS_WORKLOADS_H
