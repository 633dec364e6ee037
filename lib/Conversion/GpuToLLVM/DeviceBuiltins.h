//===- DeviceBuiltins.h - What differs between GPUs in LLVM -----*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_GPUTOLLVM_DEVICEBUILTINS_H
#define MGB_LIB_CONVERSION_GPUTOLLVM_DEVICEBUILTINS_H

#include "Mgb/Dialect/Attributes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// NVPTX, AMDGPU and SPIR-V agree on these.
inline constexpr unsigned kGlobalAddressSpace = 1;
inline constexpr unsigned kSharedAddressSpace = 3;

/// Emits the few things that each architecture spells in its own way.
class DeviceBuiltins {
public:
  /// Declarations go into `kernels`.
  static std::unique_ptr<DeviceBuiltins> create(TargetAttr device,
                                                ModuleOp kernels);
  virtual ~DeviceBuiltins() = default;

  virtual void markKernel(LLVM::LLVMFuncOp kernel, unsigned maxThreads) = 0;

  /// These are along x, and of any integer type.
  virtual Value getThreadId(ImplicitLocOpBuilder &builder) = 0;
  virtual Value getBlockId(ImplicitLocOpBuilder &builder) = 0;
  virtual Value getGridSize(ImplicitLocOpBuilder &builder) = 0;

  virtual void emitBarrier(ImplicitLocOpBuilder &builder) = 0;
  /// On i32, over a whole warp.
  virtual Value shuffleXor(ImplicitLocOpBuilder &builder, Value value,
                           Value mask) = 0;
  /// LLVM's name for the scope of all threads of a launch.
  virtual StringRef getGridScope() const { return "device"; }

protected:
  DeviceBuiltins(TargetAttr device, ModuleOp kernels)
      : device(device), kernels(kernels) {}

  TargetAttr device;
  ModuleOp kernels;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_GPUTOLLVM_DEVICEBUILTINS_H
