//===- StraightLine.h - In-place decisions in one pass ----------*- C++ -*-===//
//
// One-Shot Bufferize's analysis takes time quadratic in a chain of updates, and
// cannot tell that two slices of an array are disjoint. What fusion makes of a
// function with no control flow is simple enough to settle in one pass.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_TRANSFORMS_BUFFERIZE_STRAIGHTLINE_H
#define MGB_LIB_TRANSFORMS_BUFFERIZE_STRAIGHTLINE_H

#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// Whether `function` is one block of kernels, calls and insertions of slices,
/// which reads each buffer at most once and then assigns to it at most once.
bool isStraightLine(func::FuncOp function, bool argumentsMayAlias);

/// Points kernels at the memory that their results are bound for, and adds
/// copies, until every op of such a function can bufferize in place.
void resolveConflicts(func::FuncOp function);

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_BUFFERIZE_STRAIGHTLINE_H
