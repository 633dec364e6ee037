//===- Binding.h - A call, apart from its addresses -------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_BINDING_H
#define MGB_LIB_RUNTIME_BINDING_H

#include "Bind.h"
#include "Layout.h"

namespace mlir::mgb::runtime {

/// What a call knows of one tensor, beyond its view.
struct Footprint {
  Span span;
  /// Whether the generated code must work on a copy.
  bool needsCopy;
};

/// All that follows from the types, shapes and strides of a call's tensors.
/// Each step returns `MGB_OK` or reports why not.
struct Binding {
  /// Binds the arguments, and finds the results' shapes and the workspace size.
  /// The caller has described the first `numTensors` tensors.
  MgbCode bindArguments(const MgbCall &call, size_t numTensors,
                        const Reporter &reporter);

  /// Binds the results too, and finds the footprints.
  MgbCode bindAll(const MgbCall &call, const Reporter &reporter);

  /// Sets the results' extents and the workspace size, from the arguments.
  MgbCode inferShapes(const Reporter &reporter);

  size_t size() const { return function.numArguments + function.numResults; }

  bool hasFlag(size_t index, uint32_t flag) const {
    return function.parameters[index].flags & flag;
  }

  const MgbFunction &function;
  /// One of each for each parameter, in memory that others own. Null if
  /// there was none to be had.
  MgbView *views;
  Footprint *footprints;
  /// Where all but the scalars lie.
  DLDevice location = kHost;
  size_t workspaceBytes = 0;
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_BINDING_H
