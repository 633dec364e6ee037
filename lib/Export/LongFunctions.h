//===- LongFunctions.h - Host code that is too long to optimise -*- C++ -*-===//

#ifndef MGB_LIB_EXPORT_LONGFUNCTIONS_H
#define MGB_LIB_EXPORT_LONGFUNCTIONS_H

#include "llvm/IR/Module.h"

namespace mlir::mgb {

/// Kernels have a bounded size, but the functions that check a call and start
/// its kernels grow with the program. LLVM takes time quadratic in the length
/// of a block and in the values that are live at once. So this cuts the long
/// ones into short blocks that share only memory, and marks them `optnone`.
void simplifyLongFunctions(llvm::Module &module);

} // namespace mlir::mgb

#endif // MGB_LIB_EXPORT_LONGFUNCTIONS_H
