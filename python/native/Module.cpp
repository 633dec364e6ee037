//===- Module.cpp - mgb._core, which python/mgb/_core.pyi describes -------===//

#define MGB_DEFINES_NUMPY_API
#include "Module.h"

using namespace mlir::mgb::python;

NB_MODULE(_core, module) {
  if (PyArray_ImportNumPyAPI() < 0)
    nb::raise_python_error();
  // Decorated functions are globals, which may well outlive this module.
  nb::set_leak_warnings(false);
  bindArrays(module);
  bindBuilder(module);
  bindCompiler(module);
  bindDeviceArrays(module);
  bindExport(module);
  bindExternal(module);
  bindGuards(module);
  bindPlan(module);
  bindDispatcher(module);
  bindTorchHost(module);
  bindTree(module);
}
