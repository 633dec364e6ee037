//===- Builder.cpp - Bindings of the graph builder ------------------------===//

#include "Mgb/CAPI/Builder.h"

#include "Compiler.h"
#include "Module.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace mlir::mgb::python {

namespace {

/// Python knows each value by its position.
class Builder {
public:
  /// The new value's position, dtype and shape. A node without a result has a
  /// position too.
  nb::object add(const char *name, const char *mode,
                 std::optional<const char *> elementType,
                 const std::vector<size_t> &operands,
                 const std::vector<int64_t> &attributes,
                 const std::vector<int64_t> &numbers, const char *file,
                 uint32_t line) {
    std::vector<MgbValue *> inputs;
    inputs.reserve(operands.size());
    for (size_t operand : operands)
      if (!inputs.emplace_back(values.at(operand)))
        throw nb::value_error("an operand must be a value");
    MgbNode node = {name,
                    mode,
                    elementType.value_or(nullptr),
                    inputs.data(),
                    inputs.size(),
                    {attributes.data(), attributes.size()},
                    {numbers.data(), numbers.size()},
                    file,
                    line};
    MgbValue *value = nullptr;
    MgbStatus status;
    checkStatus(mgbBuilderAdd(builder.get(), &node, &value, &status), status);
    values.push_back(value);
    if (!value)
      return nb::make_tuple(values.size() - 1, nb::none(), nb::tuple());
    MgbIntegers shape = mgbValueGetShape(value);
    return nb::make_tuple(values.size() - 1,
                          getDtype(mgbValueGetElementType(value)),
                          makeTuple({shape.data, shape.size}));
  }

  std::string print(bool withLocations) {
    std::string text;
    mgbBuilderPrint(builder.get(), withLocations, assignText, &text);
    return text;
  }

private:
  std::unique_ptr<MgbBuilder, decltype(&mgbBuilderDestroy)> builder{
      mgbBuilderCreate(), mgbBuilderDestroy};
  std::vector<MgbValue *> values;
};

} // namespace

static nb::tuple getStaticStrides(const std::vector<int64_t> &shape,
                                  std::vector<int64_t> strides) {
  if (strides.size() != shape.size())
    throw nb::value_error("an array needs one stride for each axis");
  mgbKeepStaticStrides({shape.data(), shape.size()}, strides.data());
  return makeTuple(strides);
}

void bindBuilder(nb::module_ &module) {
  module.def("static_strides", getStaticStrides);
  module.attr("DYNAMIC") = MGB_DYNAMIC;
  nb::class_<Builder>(module, "Builder")
      .def(nb::init<>())
      .def("add", &Builder::add)
      .def("print", &Builder::print, nb::arg("with_locations"));
}

} // namespace mlir::mgb::python
