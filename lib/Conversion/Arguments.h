//===- Arguments.h - What the runtime passes a function ---------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_ARGUMENTS_H
#define MGB_LIB_CONVERSION_ARGUMENTS_H

#include "Mgb/Transforms/Signature.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::mgb {

/// The last argument of `function`, which is added unless it has that `mark`.
inline Value getOrAppendArgument(func::FuncOp function, StringRef mark,
                                 Type type) {
  unsigned count = function.getNumArguments();
  if (count == 0 || !function.getArgAttr(count - 1, mark)) {
    // Only a function type that cannot be rebuilt makes this fail.
    (void)function.insertArgument(count, type, {}, function.getLoc());
    function.setArgAttr(count, mark, UnitAttr::get(function.getContext()));
  }
  return function.getArguments().back();
}

inline Value getOrAppendContext(func::FuncOp function) {
  return getOrAppendArgument(function, kContextAttrName,
                             LLVM::LLVMPointerType::get(function.getContext()));
}

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_ARGUMENTS_H
