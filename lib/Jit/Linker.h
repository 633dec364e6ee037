//===- Linker.h - Linking an object into this process -----------*- C++ -*-===//

#ifndef MGB_LIB_JIT_LINKER_H
#define MGB_LIB_JIT_LINKER_H

#include "Mgb/Jit/Executable.h"

namespace mlir::mgb {

/// Links an object made by the CPU pipeline, against the runtime and the maths
/// libraries.
llvm::Expected<Executable> linkIntoProcess(StringRef object,
                                           StringRef functionName);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_LINKER_H
