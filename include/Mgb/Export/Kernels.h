//===- Kernels.h - From GPU kernels to what a device loads ------*- C++ -*-===//

#ifndef MGB_EXPORT_KERNELS_H
#define MGB_EXPORT_KERNELS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

enum class KernelFormat : uint8_t {
  LLVMIR,
  /// PTX, AMD's assembly, or SPIR-V as text.
  Assembly,
  /// The quickest to make that a driver loads: PTX, a code object or SPIR-V.
  Loadable,
  /// The same, but a cubin for CUDA.
  Binary,
};

/// Compiles the kernels of a module that has been through the GPU pipeline.
/// Reports an error on failure.
///
/// `toolkitPath` is the root of CUDA or ROCm, by default `$CUDA_HOME` or
/// `$ROCM_PATH`, or else the usual place. Only a cubin, and kernels that call
/// maths functions, need one.
FailureOr<std::string> compileKernels(ModuleOp module, KernelFormat format,
                                      StringRef toolkitPath = {});

/// Replaces the kernels by `image`, which the runtime will give to the driver.
/// That leaves a module for the host alone.
void embedKernels(ModuleOp module, StringRef image);

} // namespace mlir::mgb

#endif // MGB_EXPORT_KERNELS_H
