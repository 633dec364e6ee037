//===- Compatibility.h - Whether exported code can run here -----*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_COMPATIBILITY_H
#define MGB_LIB_RUNTIME_COMPATIBILITY_H

#include "Status.h"

namespace mlir::mgb::runtime {

/// Whether this runtime knows the function's ABI, and this CPU its
/// instructions. None of its code may run before this has passed.
MgbCode checkCompatibility(const MgbFunction &function,
                           const Reporter &reporter);

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_COMPATIBILITY_H
