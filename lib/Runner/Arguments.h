//===- Arguments.h - The arrays that a function is run on -------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_ARGUMENTS_H
#define MGB_LIB_RUNNER_ARGUMENTS_H

#include "Array.h"
#include "Mgb/Jit/Program.h"
#include "Mgb/Runner/Runner.h"

namespace mlir::mgb {

/// One array for each argument: read from `options.inputs`, or random if there
/// are none. A buffer that is only written may be left out, and starts as
/// zeros.
llvm::Expected<std::vector<Array>> makeArguments(Program &program,
                                                 const RunOptions &options);

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_ARGUMENTS_H
