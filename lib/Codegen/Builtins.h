//===- Builtins.h - What the compiler itself calls --------------*- C++ -*-===//

#ifndef MGB_LIB_CODEGEN_BUILTINS_H
#define MGB_LIB_CODEGEN_BUILTINS_H

#include "Mgb/Codegen/LibraryTable.h"

namespace mlir::mgb {

/// SLEEF's, libdevice's, OCML's and OpenCL's functions under their C names, as
/// in `mgb.sinf`; and the runtime's helpers. None for any other name.
ArrayRef<Implementation> getBuiltinImplementations(StringRef name);

} // namespace mlir::mgb

#endif // MGB_LIB_CODEGEN_BUILTINS_H
