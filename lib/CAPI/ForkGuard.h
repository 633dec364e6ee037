//===- ForkGuard.h - Keeping forks out of the compiler ----------*- C++ -*-===//

#ifndef MGB_LIB_CAPI_FORKGUARD_H
#define MGB_LIB_CAPI_FORKGUARD_H

namespace mlir::mgb {

/// While any guard lives, a fork waits. A child has only the thread that
/// forked, so it must not inherit a lock of ours or LLVM's that another thread
/// holds. Guards do not exclude each other, but one thread must not nest them.
class ForkGuard {
public:
  ForkGuard();
  ~ForkGuard();
  ForkGuard(const ForkGuard &) = delete;
  ForkGuard &operator=(const ForkGuard &) = delete;
};

} // namespace mlir::mgb

#endif // MGB_LIB_CAPI_FORKGUARD_H
