//===- Expansions.h - Ops that C and SPIR-V lack ----------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_EXPANSIONS_H
#define MGB_LIB_CODEGEN_EXPANSIONS_H

#include "NarrowFloats.h"

namespace mlir::mgb {

/// Whether `op` needs 128-bit integers, does more with a half than move it, or
/// is a maximum, minimum or magnitude that a C library gets wrong.
bool isExpandable(Operation *op);

/// Replaces such an op on scalars by simpler ones, and leaves any other alone.
void expandToBasicOps(Operation *op, const NarrowFloats &narrowFloats);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_EXPANSIONS_H
