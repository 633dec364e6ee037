//===- Device.h - Where the JIT's code runs ---------------------*- C++ -*-===//

#ifndef MGB_JIT_DEVICE_H
#define MGB_JIT_DEVICE_H

#include "Mgb/Runtime/Driver.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// The CPU, or a device that this machine has.
struct Device {
  /// `name` is "cpu" or empty, or a driver's name with an optional index, as in
  /// "cuda:1".
  static llvm::Expected<Device> find(StringRef name);

  bool isCpu() const { return driver == "cpu"; }

  /// All of this that code depends on. Devices of one model share their code.
  std::string getFingerprint() const;

  std::string driver = "cpu";
  int32_t index = 0;
  MgbDeviceInfo info = {};
  /// The vendor's compilers and libraries, if not where they usually are.
  std::string toolkit;
};

} // namespace mlir::mgb

#endif // MGB_JIT_DEVICE_H
