//===- Translator.h - From a loop nest to a Halide pipeline -----*- C++ -*-===//

#ifndef MGB_LIB_JIT_HALIDE_TRANSLATOR_H
#define MGB_LIB_JIT_HALIDE_TRANSLATOR_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Null unless the kernel has exactly one.
affine::AffineStoreOp findOnlyStore(func::FuncOp kernel);

/// Compiles a kernel of affine loops, after `mgb-lower-source-math`, to LLVM
/// IR that defines `symbol`. Gives nothing if the kernel does more than
/// compute each element of one array, and reports an error if Halide fails.
///
/// The function takes, for each scalar, its bits as an i64. For each memref it
/// takes a flat `halide_buffer_t`, then the dynamic extents and the dynamic
/// strides as i64, but the output's buffer comes last. All offsets, and all
/// `index` arguments, must fit 32 bits.
FailureOr<std::string> compileWithHalide(func::FuncOp kernel,
                                         const SymbolTable &symbols,
                                         const std::string &symbol);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_HALIDE_TRANSLATOR_H
