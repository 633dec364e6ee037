//===- Registration.h - What tools and plugins register ---------*- C++ -*-===//

#ifndef MGB_PIPELINES_REGISTRATION_H
#define MGB_PIPELINES_REGISTRATION_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::mgb {

/// Registers mgb, and the upstream dialects and models that it lowers through.
void registerDialects(DialectRegistry &registry);

/// Registers mgb's passes and pipelines under their command-line names.
void registerPasses();

} // namespace mlir::mgb

#endif // MGB_PIPELINES_REGISTRATION_H
