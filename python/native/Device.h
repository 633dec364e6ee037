//===- Device.h - A GPU, as one array library uses it -----------*- C++ -*-===//

#ifndef MGB_PYTHON_DEVICE_H
#define MGB_PYTHON_DEVICE_H

#include "Compiler.h"
#include "DeviceArrays.h"
#include "References.h"

namespace mlir::mgb::python {

/// Takes a plan's memory and stream from the caller's library.
class Device {
public:
  /// `device` is an `mgb.devices.Device`, which `references` will keep.
  Device(nb::handle device, References &references);

  DLDevice getLocation() const { return location; }

  /// Null unless the device is the CPU, on the library's own threads.
  const MgbContext *getHostContext() const { return host ? &*host : nullptr; }

  /// A function that gives a new array for the result at each call.
  nb::object makeAllocator(const Tensor &result) const;

  /// Where an array of the library's lies.
  void *getData(nb::handle array) const;

  /// A copy of the bytes that a NumPy array spans, and where in it the first
  /// element lies.
  std::pair<nb::object, void *> upload(nb::handle array) const;

  void run(const PreparedCall &call, const MgbAddresses &addresses) const;

  void noteWrite(nb::handle array) const { device.attr("note_write")(array); }

  nb::object reverseAxes(nb::handle array) const {
    return device.attr("reverse_axes")(array);
  }

private:
  void *getStream() const;

  nb::handle device;
  nb::handle kind;
  DLDevice location;
  bool waits;
  std::optional<MgbContext> host;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_DEVICE_H
