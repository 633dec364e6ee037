//===- Npy.h - NumPy's .npy files -------------------------------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_NPY_H
#define MGB_LIB_RUNNER_NPY_H

#include "Array.h"

namespace mlir::mgb {

/// Reads format versions 1 to 3, in either order and either byte order.
llvm::Expected<Array> parseNpy(StringRef contents);
llvm::Expected<Array> loadNpy(StringRef path);

void writeNpy(const Array &array, raw_ostream &stream);

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_NPY_H
