//===- Object.h - From operators to code for deployment ---------*- C++ -*-===//

#ifndef MGB_EXPORT_OBJECT_H
#define MGB_EXPORT_OBJECT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// Gives the module the CPU or GPU called `target`, and the CPU called `host`,
/// which launches a GPU's kernels. An empty name changes nothing.
llvm::Error setTargets(ModuleOp module, StringRef target, StringRef host);

enum class HostFormat : uint8_t { LLVMIR, Assembly, Object };

/// Runs the whole pipeline on `module`, and gives the code of its entry points.
/// That holds a device's kernels as bytes, and runs on any CPU of this
/// machine's architecture unless the module names one. Reports an error on
/// failure. For `toolkitPath`, see `compileKernels`.
FailureOr<std::string> exportModule(ModuleOp module, HostFormat format,
                                    StringRef toolkitPath = {});

} // namespace mlir::mgb

#endif // MGB_EXPORT_OBJECT_H
