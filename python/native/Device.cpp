//===- Device.cpp - A GPU, as one array library uses it -------------------===//

#include "Device.h"

#include "Mgb/Runtime/Driver.h"
#include "TorchHost.h"

#include <nanobind/stl/pair.h>

#include <bit>
#include <exception>

namespace mlir::mgb::python {

namespace {

/// The memory that the runtime asks for during one call. The library reuses it
/// only in the order of its stream, so it may go back as soon as the call ends.
struct Scratch {
  static void *allocate(void *user, size_t bytes, size_t) noexcept {
    auto &self = *static_cast<Scratch *>(user);
    nb::gil_scoped_acquire acquired;
    try {
      return self.device.getData(
          self.arrays.emplace_back(self.source.attr("allocate_bytes")(bytes)));
    } catch (...) {
      self.failure = std::current_exception();
      return nullptr;
    }
  }

  const Device &device;
  nb::handle source;
  std::vector<nb::object> arrays;
  std::exception_ptr failure;
};

} // namespace

Device::Device(nb::handle device, References &references)
    : device(references.keep(device)),
      kind(references.keep(device.attr("kind"))),
      waits(nb::cast<bool>(device.attr("waits"))) {
  auto [type, index] = nb::cast<std::pair<int, int>>(device.attr("location"));
  location = {DLDeviceType(type), index};
  if (auto address = nb::cast<uintptr_t>(device.attr("parallel_for")))
    host = makeTorchContext(address);
}

nb::object Device::makeAllocator(const Tensor &result) const {
  return device.attr("allocator")(result.dtype, makeTuple(result.shape));
}

void *Device::getData(nb::handle array) const {
  if (std::optional<DeviceView> view = viewOnDevice(array))
    return view->tensor.data;
  return viewOnDevice(device.attr("view")(array)).value().tensor.data;
}

std::pair<nb::object, void *> Device::upload(nb::handle array) const {
  std::span<const char> bounds = getBounds(asArray(array));
  const npy_intp shape[] = {npy_intp(bounds.size())};
  nb::object bytes = makeArray(getDtype({kDLUInt, 8, 1}), shape, nullptr, 0,
                               const_cast<char *>(bounds.data()), array);
  nb::object copy = device.attr("upload")(bytes.attr("copy")());
  if (bounds.empty())
    return {copy, nullptr};
  return {copy, static_cast<char *>(getData(copy)) +
                    (PyArray_BYTES(asArray(array)) - bounds.data())};
}

void *Device::getStream() const {
  if (std::optional<void *> stream = findTorchStream(kind, location))
    return *stream;
  return std::bit_cast<void *>(nb::cast<uintptr_t>(device.attr("stream")()));
}

void Device::run(const PreparedCall &call,
                 const MgbAddresses &addresses) const {
  Scratch scratch = {*this, device};
  MgbContext context = {.stream = getStream(),
                        .user = &scratch,
                        .allocate = Scratch::allocate,
                        .deallocate = [](void *, void *) {},
                        .device = location.device_id};
  MgbStatus status;
  MgbCode code;
  {
    // A launch blocks while the device's queue is full.
    nb::gil_scoped_release released;
    code = call.run(&context, addresses, status);
    MgbModule *module = call.getFunction().module;
    if (code == MGB_OK && waits && module)
      code = mgbSynchronize(module->driver, &context, &status);
  }
  if (scratch.failure)
    std::rethrow_exception(scratch.failure);
  checkStatus(code, status);
}

} // namespace mlir::mgb::python
