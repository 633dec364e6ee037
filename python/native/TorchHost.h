//===- TorchHost.h - PyTorch's threads and tensors on the CPU ---*- C++ -*-===//

#ifndef MGB_PYTHON_TORCHHOST_H
#define MGB_PYTHON_TORCHHOST_H

#include "Mgb/Runtime/Runtime.h"

#include <cstdint>

namespace mlir::mgb::python {

/// A context whose loops run on PyTorch's threads. `parallelFor` is the address
/// of `torch_parallel_for`.
MgbContext makeTorchContext(uintptr_t parallelFor);

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_TORCHHOST_H
