//===- Intermediates.h - Keeping each stage in a file -----------*- C++ -*-===//

#ifndef MGB_LIB_JIT_INTERMEDIATES_H
#define MGB_LIB_JIT_INTERMEDIATES_H

#include "Mgb/Jit/Program.h"

namespace mlir::mgb {

/// Writes the stages into a new folder within `parent`, up to the first that
/// fails.
llvm::Error keepIntermediates(Program &program, const Request &request,
                              StringRef parent);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_INTERMEDIATES_H
