//===- Export.cpp - Bindings of compilation ahead of time -----------------===//

#include "Mgb/CAPI/Export.h"

#include "Compiler.h"
#include "Module.h"

#include <nanobind/stl/optional.h>

namespace mlir::mgb::python {

using Name = std::optional<const char *>;

/// The object and its header.
static nb::tuple exportSource(const std::string &text, Name target, Name host,
                              Name toolkit) {
  MgbExportOptions options = {target.value_or(nullptr), host.value_or(nullptr),
                              toolkit.value_or(nullptr)};
  auto make = [&](MgbExportFormat format) {
    std::string file;
    MgbStatus status;
    nb::gil_scoped_release released;
    checkStatus(mgbExport(text.data(), text.size(), &options, format,
                          assignText, &file, &status),
                status);
    return file;
  };
  std::string object = make(MGB_EXPORT_OBJECT);
  return nb::make_tuple(nb::bytes(object.data(), object.size()),
                        make(MGB_EXPORT_HEADER));
}

void bindExport(nb::module_ &module) {
  module.def("export", exportSource, nb::arg(), nb::arg().none(),
             nb::arg().none(), nb::arg().none());
}

} // namespace mlir::mgb::python
