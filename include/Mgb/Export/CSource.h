//===- CSource.h - C and CUDA source ----------------------------*- C++ -*-===//

#ifndef MGB_EXPORT_CSOURCE_H
#define MGB_EXPORT_CSOURCE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

// Each of these reports an error on failure.

/// Compiles operators to C that defines what an exported object does. The
/// module is used up.
FailureOr<std::string> exportCSource(ModuleOp module);

/// Prints the kernels of a module that has been through the GPU pipeline's
/// kernel stages, as CUDA C++. The pipeline can go on from there.
FailureOr<std::string> printCudaKernels(ModuleOp module);

} // namespace mlir::mgb

#endif // MGB_EXPORT_CSOURCE_H
