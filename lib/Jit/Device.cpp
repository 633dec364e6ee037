//===- Device.cpp - Where the JIT's code runs -----------------------------===//

#include "Mgb/Jit/Device.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;

llvm::Expected<Device> Device::find(StringRef name) {
  if (name.empty() || name == "cpu")
    return Device();
  auto [driver, index] = name.split(':');
  Device device = {driver.str()};
  if (device.isCpu() ||
      (name.contains(':') && index.getAsInteger(10, device.index)))
    return llvm::createStringError(
        "a device must be named as 'cpu', 'cuda' or 'cuda:1' are, not '" +
        name + "'");
  MgbStatus status;
  if (mgbDescribeDevice(device.driver.c_str(), device.index, &device.info,
                        &status) != MGB_OK)
    return llvm::createStringError(Twine(status.message));
  return device;
}

std::string Device::getFingerprint() const {
  if (isCpu())
    return driver;
  return llvm::formatv("{0} {1} {2} {3} {4} {5} {6} {7}", driver,
                       StringRef(info.target), info.takesLLVMIR, info.warpSize,
                       info.maxThreadsPerBlock, info.hasCooperativeLaunch,
                       info.sharedBytesPerBlock, toolkit);
}
