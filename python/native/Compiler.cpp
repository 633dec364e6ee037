//===- Compiler.cpp - Bindings of the JIT ---------------------------------===//

#include "Compiler.h"

#include "Module.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace mlir::mgb::python {

namespace {

struct CompileError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct DeviceError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A function as text, and what to compile it for.
struct Source {
  std::string text;
  std::optional<std::string> function;
  std::optional<std::string> backend;
  std::string device;
  std::optional<std::string> toolkit;
  std::vector<Tensor> examples;

  /// Calls one of the JIT's entry points, without the GIL.
  template <typename Entry, typename... Args>
  void submit(Entry entry, Args... args) const {
    std::vector<DLTensor> tensors = describe(examples);
    MgbCompileOptions options = {
        .function = function ? function->c_str() : nullptr,
        .examples = tensors.empty() ? nullptr : tensors.data(),
        .numExamples = tensors.size(),
        .backend = backend ? backend->c_str() : nullptr,
        .device = device.c_str(),
        .toolkit = toolkit ? toolkit->c_str() : nullptr};
    MgbStatus status;
    nb::gil_scoped_release released;
    checkStatus(entry(text.data(), text.size(), &options, args..., &status),
                status);
  }

  Executable compile() const {
    MgbExecutable *executable = nullptr;
    submit(mgbCompile, &executable);
    return Executable(executable);
  }

  std::string print(int stage) const {
    std::string printed;
    submit(mgbPrint, MgbStage(stage), assignText, &printed);
    return printed;
  }

  std::string explain() const {
    std::string json;
    submit(mgbExplain, assignText, &json);
    return json;
  }
};

} // namespace

void checkStatus(MgbCode code, const MgbStatus &status) {
  switch (code) {
  case MGB_OK:
    return;
  case MGB_INVALID_ARGUMENT:
    throw nb::value_error(status.message);
  case MGB_INDEX_ERROR:
    throw nb::index_error(status.message);
  case MGB_OUT_OF_MEMORY:
    throw std::bad_alloc();
  case MGB_INCOMPATIBLE_ABI:
  case MGB_COMPILE_ERROR:
    throw CompileError(status.message);
  case MGB_UNSUPPORTED_CPU:
  case MGB_NO_DEVICE:
  case MGB_DEVICE_ERROR:
    throw DeviceError(status.message);
  case MGB_EXTERNAL_ERROR: {
    // Python holds the exception that a callback raised.
    nb::gil_scoped_acquire acquired;
    nb::module_::import_("mgb.callbacks")
        .attr("raise_failure")(nb::bytes(status.message));
  }
  }
}

void restoreException() noexcept {
  // nanobind translates only what passes through a function of its own.
  static nb::handle rethrow = nb::cpp_function([] { throw; }).release();
  PyObject_CallNoArgs(rethrow.ptr());
}

void assignText(void *user, const char *text, size_t bytes) {
  static_cast<std::string *>(user)->assign(text, bytes);
}

nb::tuple makeTuple(std::span<const int64_t> integers) {
  nb::list list;
  for (int64_t integer : integers)
    list.append(integer);
  return nb::tuple(list);
}

Allocations
Executable::inferShapes(const std::vector<Tensor> &arguments) const {
  Allocations allocations;
  allocations.results.resize(mgbExecutableGetFunction(get())->numResults,
                             {.shape = std::vector<int64_t>(MGB_MAX_RANK)});
  std::vector<DLTensor> inputs = describe(arguments);
  std::vector<DLTensor> outputs = describe(allocations.results);
  MgbCall call = {inputs.data(), inputs.size(), outputs.data(), outputs.size()};
  MgbStatus status;
  checkStatus(mgbExecutableInferShapes(get(), &call, &status), status);
  for (size_t i = 0; i < outputs.size(); ++i) {
    Tensor &result = allocations.results[i];
    result.type = outputs[i].dtype;
    result.dtype = getDtype(result.type);
    result.shape.resize(outputs[i].ndim);
  }
  allocations.workspaceBytes = call.workspaceBytes;
  return allocations;
}

PreparedCall::PreparedCall(Executable executable,
                           const std::vector<Tensor> &arguments,
                           const std::vector<Tensor> &results, uint32_t flags)
    : executable(std::move(executable)) {
  std::vector<DLTensor> inputs = describe(arguments);
  std::vector<DLTensor> outputs = describe(results);
  MgbCall call = {inputs.data(), inputs.size(), outputs.data(), outputs.size()};
  MgbPreparedCall *created;
  MgbStatus status;
  checkStatus(mgbPrepareCall(&call, flags | MGB_PREPARE_NEW_RESULTS, &created,
                             &status, &getFunction()),
              status);
  prepared.reset(created, mgbPreparedCallDestroy);
}

/// The dtype of each argument, whether it is a scalar, and whether it is
/// written.
static nb::list getParameters(const Executable &executable) {
  const MgbFunction *function = mgbExecutableGetFunction(executable.get());
  nb::list parameters;
  for (const MgbParameter &parameter :
       std::span(function->parameters, function->numArguments))
    parameters.append(
        nb::make_tuple(getDtype(parameter.dtype),
                       (parameter.flags & MGB_PARAMETER_SCALAR) != 0,
                       (parameter.flags & MGB_PARAMETER_WRITTEN) != 0));
  return parameters;
}

static nb::tuple getCacheInfo() {
  MgbCacheInfo info;
  mgbGetCacheInfo(&info);
  return nb::make_tuple(info.compiles, info.memoryHits, info.diskHits,
                        info.evictions, info.executables, info.bytes);
}

void bindCompiler(nb::module_ &module) {
  nb::exception<CompileError> error(module, "CompileError", PyExc_RuntimeError);
  nb::exception<DeviceError> deviceError(module, "DeviceError",
                                         PyExc_RuntimeError);

  nb::class_<Executable>(module, "Executable")
      .def_prop_ro("parameters", getParameters)
      .def("result_shapes",
           [](const Executable &self, const std::vector<Tensor> &arguments) {
             nb::list shapes;
             for (const Tensor &result : self.inferShapes(arguments).results)
               shapes.append(makeTuple(result.shape));
             return shapes;
           });

  nb::class_<Source>(module, "Source")
      .def(nb::init<std::string, std::optional<std::string>,
                    std::optional<std::string>, std::string,
                    std::optional<std::string>, std::vector<Tensor>>())
      .def("compile", &Source::compile)
      .def("print", &Source::print)
      .def("explain", &Source::explain);

  module.def("cache_info", getCacheInfo);
  module.def("clear_cache", mgbClearCache);
}

} // namespace mlir::mgb::python
