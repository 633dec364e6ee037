//===- Descriptor.h - A function's constant table ---------------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_DESCRIPTOR_H
#define MGB_LIB_CONVERSION_DESCRIPTOR_H

#include "Mgb/Runtime/Function.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::mgb {

/// An `MgbParameter` that owns its arrays.
struct Parameter {
  DLDataType dtype;
  uint32_t flags = 0;
  SmallVector<int64_t> shape;
  /// Empty if the layout is row-major.
  SmallVector<int64_t> strides;
  SmallVector<int64_t> inPlaceInputs;
};

/// An `MgbFunction` before it becomes IR.
struct Descriptor {
  std::string name;
  uint32_t numResults = 0;
  uint32_t numKernels = 0;
  SmallVector<Parameter> parameters;
  SmallVector<StringRef> indexChecks;
};

/// Describes a planned function, or reports the argument that the runtime
/// cannot pass.
FailureOr<Descriptor> describe(func::FuncOp function);

/// Reports an error and returns null unless `function` has one that fits it.
func::FuncOp findShapeFunction(func::FuncOp function,
                               const Descriptor &descriptor,
                               const SymbolTable &symbols);

/// Adds the exported global, which points to `shapes` and `run`.
LLVM::GlobalOp emitDescriptor(const Descriptor &descriptor, func::FuncOp shapes,
                              func::FuncOp run, SymbolTable &symbols);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_DESCRIPTOR_H
