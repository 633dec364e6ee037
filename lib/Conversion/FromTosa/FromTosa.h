//===- FromTosa.h - The parts of the conversion from TOSA -------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_FROMTOSA_FROMTOSA_H
#define MGB_LIB_CONVERSION_FROMTOSA_FROMTOSA_H

#include "../Translation.h"

namespace mlir::mgb {

/// Whether `op` works on floats, and has `nan_mode = IGNORE`.
bool ignoresNan(Operation *op);

/// Declines an op that is not elementwise, or that mgb cannot follow.
Value translateTosaElementwise(Translation &translation, Operation *op,
                               bool assumeNoStretch);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_FROMTOSA_FROMTOSA_H
