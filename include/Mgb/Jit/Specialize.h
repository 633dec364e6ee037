//===- Specialize.h - Fitting a function to real arrays ---------*- C++ -*-===//

#ifndef MGB_JIT_SPECIALIZE_H
#define MGB_JIT_SPECIALIZE_H

#include "Mgb/Runtime/Runtime.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Gives an array argument a more precise type. Operators see it at once, and
/// other users through a cast. Call `inferShapes` afterwards.
void refineArgument(BlockArgument argument, ShapedType type);

/// Spreads the arguments' extents through the function, and reports those that
/// do not fit together.
LogicalResult inferShapes(func::FuncOp function);

/// The strides to compile for, of an array that is not row-major: zeros, and
/// the shortest step if it is small. Any other is small only because an extent
/// is, so it stays dynamic.
SmallVector<int64_t> getStaticStrides(ArrayRef<int64_t> shape,
                                      ArrayRef<int64_t> strides);

/// Fixes each dynamic extent that is 1 in `examples`, so that it broadcasts,
/// and gives an array that is not row-major a layout that reads it where it
/// lies. An example that does not fit its argument is left for the entry to
/// refuse.
LogicalResult specialize(func::FuncOp function, ArrayRef<DLTensor> examples);

/// Equal for any two lists of examples that `specialize` cannot tell apart.
std::string describeSpecialization(ArrayRef<DLTensor> examples);

} // namespace mlir::mgb

#endif // MGB_JIT_SPECIALIZE_H
