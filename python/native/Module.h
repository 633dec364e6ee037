//===- Module.h - The parts of mgb._core ------------------------*- C++ -*-===//

#ifndef MGB_PYTHON_MODULE_H
#define MGB_PYTHON_MODULE_H

#include "NumPy.h"

namespace mlir::mgb::python {

void bindArrays(nb::module_ &module);
void bindBuilder(nb::module_ &module);
void bindCompiler(nb::module_ &module);
void bindDeviceArrays(nb::module_ &module);
void bindDispatcher(nb::module_ &module);
void bindExport(nb::module_ &module);
void bindExternal(nb::module_ &module);
void bindGuards(nb::module_ &module);
void bindPlan(nb::module_ &module);
void bindTorchHost(nb::module_ &module);
void bindTree(nb::module_ &module);

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_MODULE_H
