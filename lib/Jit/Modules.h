//===- Modules.h - How the JIT runs passes and prints IR --------*- C++ -*-===//

#ifndef MGB_LIB_JIT_MODULES_H
#define MGB_LIB_JIT_MODULES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::mgb {

/// Nothing is verified between the passes: the source has been, and the export
/// verifies the outcome.
inline LogicalResult runPasses(ModuleOp module,
                               function_ref<void(OpPassManager &)> addPasses) {
  PassManager pm(module.getContext());
  pm.enableVerifier(false);
  addPasses(pm);
  return pm.run(module);
}

inline std::string printModule(ModuleOp module, OpPrintingFlags flags = {}) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, flags);
  return text;
}

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_MODULES_H
