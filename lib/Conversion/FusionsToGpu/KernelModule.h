//===- KernelModule.h - A module's kernels, and their launches --*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FUSIONSTOGPU_KERNELMODULE_H
#define MGB_LIB_CONVERSION_FUSIONSTOGPU_KERNELMODULE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// The one `gpu.module` of a module, in which equal kernels are kept once.
class KernelModule {
public:
  explicit KernelModule(ModuleOp module);

  /// A kernel that only returns. Its body may use the host's values.
  static OwningOpRef<gpu::GPUFuncOp> createKernel(Location loc,
                                                  unsigned maxThreads);

  struct Geometry {
    Value blocks;
    Value threads;
    int64_t sharedBytes;
    bool isCooperative;
  };

  /// Passes `kernel` the host's values that it uses, names it after the
  /// function that holds `origin`, and launches it.
  void launch(ImplicitLocOpBuilder &host, OwningOpRef<gpu::GPUFuncOp> kernel,
              Operation *origin, const Geometry &geometry);

private:
  gpu::GPUFuncOp intern(OwningOpRef<gpu::GPUFuncOp> kernel, Operation *origin);

  gpu::GPUModuleOp kernels;
  SymbolTable symbols;
  size_t numKernels = 0;
  DenseMap<uint64_t, SmallVector<gpu::GPUFuncOp, 1>> byHash;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FUSIONSTOGPU_KERNELMODULE_H
