//===- DLPack.h - Element types as the runtime knows them -------*- C++ -*-===//

#ifndef MGB_CONVERSION_DLPACK_H
#define MGB_CONVERSION_DLPACK_H

#include "Mgb/Runtime/Runtime.h"

#include "mlir/IR/Types.h"

#include <optional>

namespace mlir::mgb {

/// How a value of `type` is stored in a DLTensor, if the runtime takes it.
std::optional<DLDataType> getDLDataType(Type type);

} // namespace mlir::mgb

#endif // MGB_CONVERSION_DLPACK_H
