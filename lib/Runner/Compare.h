//===- Compare.h - Whether two ways of running agree ------------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_COMPARE_H
#define MGB_LIB_RUNNER_COMPARE_H

#include "Array.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// Whether the function has a float sum or product, whose order of operations,
/// and so whose rounding, differs between paths.
bool roundsByOrder(func::FuncOp function);

/// Returns the largest difference between arrays of one type and layout, or an
/// error at the first element that differs too much. Unless `isExact`, floats
/// may differ by sqrt(epsilon) of the largest finite magnitude in `expected`.
llvm::Expected<double> compare(const Array &actual, const Array &expected,
                               bool isExact);

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_COMPARE_H
