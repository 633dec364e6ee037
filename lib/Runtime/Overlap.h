//===- Overlap.h - Whether tensors share bytes ------------------*- C++ -*-===//
//
// The tensors must not be empty, and must have a span. The question is
// NP-complete, so after a bounded search the answer is yes; views made by
// slicing and transposing need only a few steps.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_RUNTIME_OVERLAP_H
#define MGB_LIB_RUNTIME_OVERLAP_H

#include "Mgb/Runtime/Function.h"

namespace mlir::mgb::runtime {

/// Whether some byte belongs to an element of each tensor.
bool overlap(const MgbParameter &aParameter, const MgbView &a,
             const MgbParameter &bParameter, const MgbView &b);

/// Whether two different indices address one element.
bool overlapsItself(const MgbParameter &parameter, const MgbView &view);

/// Whether equal indices always address the same element of both.
bool areSameElements(const MgbParameter &aParameter, const MgbView &a,
                     const MgbParameter &bParameter, const MgbView &b);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_OVERLAP_H
