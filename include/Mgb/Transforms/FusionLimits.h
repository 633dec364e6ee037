//===- FusionLimits.h - What a backend can fuse -----------------*- C++ -*-===//

#ifndef MGB_TRANSFORMS_FUSIONLIMITS_H
#define MGB_TRANSFORMS_FUSIONLIMITS_H

namespace mlir::mgb {

/// An operator that is beyond these limits alone gets a kernel to itself.
struct FusionLimits {
  /// Whether a reduction may share a kernel with other operators.
  bool reductions = true;
  /// How many arrays and scalars a kernel may read. Zero is no limit.
  unsigned maxInputs = 0;
  /// How many arrays a kernel may write. Zero is no limit.
  unsigned maxOutputs = 0;
};

} // namespace mlir::mgb

#endif // MGB_TRANSFORMS_FUSIONLIMITS_H
