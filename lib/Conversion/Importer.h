//===- Importer.h - What the conversions into mgb share ---------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_IMPORTER_H
#define MGB_LIB_CONVERSION_IMPORTER_H

#include "Translation.h"

namespace mlir::mgb {

enum class ImportRole : uint8_t {
  /// The op is none of the conversion's business.
  Foreign,
  /// It does work, and is converted if it can be.
  Work,
  /// A view, fill or constant. It is free where it is, but would be a kernel in
  /// mgb, so only the operators and returns that use it get a converted copy.
  Feed,
};

/// Converts the ops under `root`. `translate` gives an op's results, or
/// declines and gives none or null. It sees only ops whose arrays are tensors
/// that mgb can hold.
///
/// This is a walk because the pattern drivers fold, which would change ops that
/// should be left alone, and tell why a pattern declined only in debug builds.
void importOps(
    Operation *root, function_ref<ImportRole(Operation *)> getRole,
    function_ref<SmallVector<Value>(Translation &, Operation *)> translate);

/// The element of a constant tensor whose elements are all the same, or null.
TypedAttr getSplatValue(Value tensor);

/// Translates a tensor that has a splat value.
Value translateSplat(Translation &translation, Value tensor);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_IMPORTER_H
