//===- Outputs.h - Writing several files, or none ---------------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_OUTPUTS_H
#define MGB_LIB_RUNNER_OUTPUTS_H

#include "Array.h"

namespace mlir::mgb {

/// Saves each array to its path. No file changes until all have been written.
llvm::Error saveAll(ArrayRef<const Array *> arrays,
                    ArrayRef<std::string> paths);

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_OUTPUTS_H
