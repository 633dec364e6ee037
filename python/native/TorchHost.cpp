//===- TorchHost.cpp - PyTorch's threads and tensors on the CPU -----------===//

#include "TorchHost.h"

#include "Arrays.h"
#include "Module.h"
#include "Pool.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <numeric>

namespace mlir::mgb::python {

namespace {

/// As in torch/csrc/stable/c/shim.h. It fails only if `body` throws.
using TorchParallelFor = int32_t (*)(int64_t begin, int64_t end, int64_t grain,
                                     void (*body)(int64_t begin, int64_t end,
                                                  void *user),
                                     void *user);

struct Loop {
  MgbTask task;
  void *closure;
};

/// Makes PyTorch tensors of one dense layout in the pool's memory.
struct TorchPool {
  Tensor example;
  /// Turns a DLPack capsule into a tensor.
  nb::object import;

  nb::object allocate() const {
    auto [code, bits, lanes] = example.type;
    std::vector<size_t> shape(example.shape.begin(), example.shape.end());
    Block block(std::accumulate(shape.begin(), shape.end(), size_t{bits} / 8,
                                std::multiplies()));
    nb::capsule owner(block.getData(),
                      [](void *data) noexcept { Block::giveBack(data); });
    return import(nb::ndarray<>(block.release(), shape.size(), shape.data(),
                                owner, example.strides.data(),
                                {code, bits, lanes}, nb::device::cpu::value));
  }
};

} // namespace

static void runOnTorchThreads(void *parallelFor, MgbTask task, void *closure,
                              int64_t count) {
  Loop loop = {task, closure};
  auto body = [](int64_t begin, int64_t end, void *user) {
    const auto &shared = *static_cast<const Loop *>(user);
    shared.task(shared.closure, begin, end);
  };
  reinterpret_cast<TorchParallelFor>(parallelFor)(0, count, /*grain=*/1, body,
                                                  &loop);
}

MgbContext makeTorchContext(uintptr_t parallelFor) {
  return {.user = std::bit_cast<void *>(parallelFor),
          .parallelFor = runOnTorchThreads};
}

void bindTorchHost(nb::module_ &module) {
  nb::class_<TorchPool>(module, "TorchPool")
      .def(nb::init<Tensor, nb::object>())
      .def("__call__", &TorchPool::allocate);
}

} // namespace mlir::mgb::python
