//===- Plan.cpp - All that one call does ----------------------------------===//

#include "Plan.h"

#include "Module.h"
#include "Pool.h"
#include "Tree.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <numeric>

namespace mlir::mgb::python {

template <typename T>
static T getField(nb::handle record, const char *name) {
  return nb::cast<T>(record.attr(name));
}

static Plan::Result describeResult(const Tensor &tensor, nb::handle form) {
  Plan::Result result = {tensor.dtype, tensor.shape};
  result.isFortran = getField<bool>(form, "is_fortran");
  result.isScalar = getField<bool>(form, "is_scalar");
  if (result.isFortran)
    std::ranges::reverse(result.shape);
  result.bytes =
      std::accumulate(result.shape.begin(), result.shape.end(),
                      size_t(tensor.type.bits / 8), std::multiplies());
  return result;
}

Plan::Plan(nb::handle recipe)
    : hazards(getField<decltype(hazards)>(recipe, "hazards")),
      arguments(getField<decltype(arguments)>(recipe, "arguments")),
      releasesGil(getField<bool>(recipe, "releases_gil")),
      weight(getField<size_t>(recipe, "weight")),
      written(getField<std::vector<int>>(recipe, "written")) {
  returned = references.keep(recipe.attr("returned"));
  for (nb::handle held : recipe.attr("guards"))
    guards.push_back(nb::cast<const Guards *>(references.keep(held)));

  nb::object tape = recipe.attr("tape");
  for (nb::handle constant : tape.attr("constants"))
    constants.push_back(references.keep(constant));
  for (nb::handle step : tape.attr("steps")) {
    nb::object function = step.attr("function");
    steps.push_back({function.is_none() ? nullptr : references.keep(function),
                     getField<std::vector<int>>(step, "operands"),
                     references.keep(step.attr("expected")),
                     getField<bool>(step, "checks_type")});
  }

  auto executable = getField<Executable>(recipe, "executable");
  if (nb::object given = recipe.attr("device"); !given.is_none()) {
    device.emplace(given, references);
    placeArguments(executable);
  }

  Allocations allocations = executable.inferShapes(arguments);
  workspaceBytes = allocations.workspaceBytes;
  nb::object forms = recipe.attr("forms");
  for (Tensor &tensor : allocations.results) {
    nb::object form = forms[results.size()];
    Result &result = results.emplace_back(describeResult(tensor, form));
    if (device) {
      tensor.device = device->getLocation();
      nb::object given = form.attr("allocator");
      result.allocator = references.keep(
          given.is_none() ? device->makeAllocator(tensor) : given);
    }
  }
  // PyTorch takes weights that are mapped from a file at any address.
  uint32_t flags =
      device && device->getHostContext() ? MGB_PREPARE_UNALIGNED : 0;
  call = PreparedCall(std::move(executable), arguments, allocations.results,
                      flags);
}

/// A captured NumPy array goes to the device now, so that calls copy nothing.
/// The plan lasts until the array changes.
void Plan::placeArguments(const Executable &executable) {
  const MgbParameter *parameter =
      mgbExecutableGetFunction(executable.get())->parameters;
  auto &uploaded = nb::cast<Guards &>(references.keep(nb::type<Guards>()()));
  guards.push_back(&uploaded);
  for (Tensor &argument : arguments) {
    if (parameter++->flags & MGB_PARAMETER_SCALAR)
      continue;
    argument.device = device->getLocation();
    int source = argument.source.value_or(0);
    if (source >= 0 || !PyArray_Check(read(Registers(), source).ptr()))
      continue;
    nb::handle array = read(Registers(), source);
    uploaded.watchArray(array, /*withElements=*/true);
    auto [copy, data] = device->upload(array);
    references.keep(copy);
    argument.data = data;
    argument.source.reset();
    weight += 2 * getBounds(asArray(array)).size();
  }
}

/// Null if the step raises. The trace that follows raises it again, from the
/// user's own line.
nb::object Plan::evaluate(const Step &step, const Registers &registers) const {
  if (!step.function)
    return nb::borrow(read(registers, step.operands.at(0)));
  InlineVector<PyObject *, 4> operands;
  for (int operand : step.operands)
    operands.push(read(registers, operand).ptr());
  PyObject *value = PyObject_Vectorcall(step.function.ptr(), operands.data(),
                                        operands.size(), nullptr);
  if (!value && !PyErr_ExceptionMatches(PyExc_Exception))
    nb::raise_python_error();
  if (!value)
    PyErr_Clear();
  return nb::steal(value);
}

bool Plan::evaluate(Registers &registers) const {
  size_t numLeaves = registers.size();
  for (const Step &step : steps) {
    nb::object value = evaluate(step, registers);
    if (!value || !(step.checksType ? value.type().is(step.expected.type())
                                    : isSame(value, step.expected))) {
      registers.truncate(numLeaves);
      return false;
    }
    registers.push(std::move(value));
  }
  return true;
}

static bool sharesMemory(nb::handle first, nb::handle second) {
  std::span<const char> lhs = getBounds(asArray(first));
  std::span<const char> rhs = getBounds(asArray(second));
  if (lhs.data() >= rhs.data() + rhs.size() ||
      rhs.data() >= lhs.data() + lhs.size())
    return false;
  // They may yet interleave, as columns do. Past its bound on work, NumPy
  // answers that they might share.
  constexpr int kMaxWork = 1 << 16;
  return nb::cast<bool>(nb::module_::import_("numpy").attr("may_share_memory")(
      first, second, kMaxWork));
}

bool Plan::hasHazard(const Registers &registers) const {
  return std::ranges::any_of(hazards, [&](std::pair<int, int> pair) {
    return sharesMemory(getAddresses(read(registers, pair.first)),
                        getAddresses(read(registers, pair.second)));
  });
}

static nb::object allocate(const Plan::Result &result) {
  int order = result.isFortran ? NPY_ARRAY_F_CONTIGUOUS : 0;
  if (result.bytes < kMinPooledBytes)
    return makeArray(result.dtype, result.shape, nullptr, order);
  return makePooledArray(result.dtype, result.shape, order, result.bytes);
}

/// A number is converted, into `scalar`.
void *Plan::getData(nb::handle value, const Tensor &argument,
                    int64_t &scalar) const {
  if (PyArray_CheckExact(value.ptr()))
    return PyArray_DATA(asArray(value));
  if (std::optional<DeviceView> view =
          device ? viewOnDevice(value) : std::nullopt)
    return view->tensor.data;
  if (PyArray_Pack(asDescr(argument.dtype), &scalar, value.ptr()) != 0)
    nb::raise_python_error();
  return &scalar;
}

void Plan::launch(Registers &registers) const {
  constexpr size_t kUsualCount = 32;
  InlineVector<void *, kUsualCount> data;
  InlineVector<int64_t, kUsualCount> scalars;
  int64_t *scalar = scalars.extend(arguments.size());
  for (const Tensor &argument : arguments)
    data.push(argument.source ? getData(read(registers, *argument.source),
                                        argument, *scalar++)
                              : argument.describe().data);
  for (const Result &result : results) {
    nb::handle array =
        registers.push(device ? result.allocator() : allocate(result));
    data.push(device ? device->getData(array) : PyArray_DATA(asArray(array)));
  }
  const MgbContext *context = device ? device->getHostContext() : nullptr;
  if (device && !context)
    return device->run(call, {data.data()});

  Block workspace(workspaceBytes);
  MgbStatus status;
  std::optional<nb::gil_scoped_release> released;
  if (releasesGil)
    released.emplace();
  if (MgbCode code = call.run(
          context, {data.data(), workspace.getData(), workspaceBytes}, status))
    checkStatus(code, status);
}

nb::object Plan::run(Registers &registers) const {
  size_t position = registers.size();
  launch(registers);
  for (const Result &result : results) {
    nb::handle array = registers[position];
    if (device && result.isFortran)
      registers.replace(position, device->reverseAxes(array));
    else if (!device && result.isScalar)
      registers.replace(position,
                        check(PyArray_Return(asArray(array.inc_ref()))));
    ++position;
  }
  // Python notes the writes to the arrays that it has adapted.
  for (int leaf : written)
    if (device && !isAdapted(registers[leaf]))
      device->noteWrite(registers[leaf]);
  return mapLeaves(returned, [&](nb::handle index) {
    return nb::borrow(read(registers, int(PyLong_AsLong(index.ptr()))));
  });
}

static bool hasHazardOnLeaves(const Plan &plan, const nb::list &leaves) {
  return plan.hasHazard(Registers(leaves));
}

static nb::object runOnLeaves(const Plan &plan, const nb::list &leaves) {
  Registers registers(leaves);
  if (!plan.evaluate(registers))
    throw nb::value_error("the plan was made for other scalars");
  return plan.run(registers);
}

void bindPlan(nb::module_ &module) {
  static PyType_Slot slots[] = {getTraverseSlot<Plan>(), {}};
  nb::class_<Plan>(module, "Plan", nb::type_slots(slots))
      .def(nb::init<nb::handle>())
      .def_prop_ro("written", &Plan::getWritten)
      .def("has_hazard", hasHazardOnLeaves)
      .def("run", runOnLeaves);
}

} // namespace mlir::mgb::python
