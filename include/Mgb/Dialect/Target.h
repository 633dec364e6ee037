//===- Target.h - The machine that code is made for -------------*- C++ -*-===//

#ifndef MGB_DIALECT_TARGET_H
#define MGB_DIALECT_TARGET_H

#include "Mgb/Dialect/Attributes.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// A unit attribute by which a module gives up IEEE's exact `+ - * /`.
inline constexpr StringLiteral kFastMathAttrName = "mgb.fastmath";

/// The target called `name`: "native", "aarch64", one of LLVM's x86-64
/// processors, such as "x86-64-v3" or "znver4", or a GPU, such as "sm_90",
/// "gfx942" or "spirv".
llvm::Expected<TargetAttr> lookupTarget(MLIRContext *context, StringRef name);

/// Differs between any two machines whose "native" targets do.
std::string getHostFingerprint();

/// The target of `module`. One that has none is given the host.
TargetAttr getOrSetTarget(ModuleOp module);

/// The GPU of `module`. One that has none is given sm_80.
TargetAttr getOrSetDevice(ModuleOp module);

} // namespace mlir::mgb

#endif // MGB_DIALECT_TARGET_H
