//===- Places.h - Source places in run-time messages ------------*- C++ -*-===//
//
// A run-time check names the place of its op. Code that several sources share
// names it by number, and each source fills in its own.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_TRANSFORMS_PLACES_H
#define MGB_TRANSFORMS_PLACES_H

#include "mlir/IR/Operation.h"

namespace mlir::mgb {

/// " at norm.mlir:4:8", or nothing, or a blank if the place has a number.
std::string describePlace(Location loc);

/// Numbers the place of each op in `root`, and returns their descriptions.
/// Diagnostics show the same locations as before.
std::vector<std::string> numberPlaces(Operation *root);

/// Replaces the blank in `message`, if it has one, by one of `places`.
std::string fillInPlace(StringRef message, ArrayRef<std::string> places);

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_PLACES_H
