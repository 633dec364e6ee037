//===- Explain.h - How a function was cut into kernels ----------*- C++ -*-===//

#ifndef MGB_JIT_EXPLAIN_H
#define MGB_JIT_EXPLAIN_H

#include "Mgb/Jit/Program.h"

namespace mlir::mgb {

/// A JSON object that lists the kernels with the bytes that each moves, and the
/// reason for each cut: see docs/jit.md. It uses `program` up.
llvm::Expected<std::string> explain(std::unique_ptr<Program> program,
                                    const Request &request);

} // namespace mlir::mgb

#endif // MGB_JIT_EXPLAIN_H
