//===- Layer.cpp - What a plugin does, in DLPack's terms ------------------===//

#include "Layer.h"

#include "Mgb/Runtime/Device.h"

#include <algorithm>
#include <array>
#include <stdexcept>

using namespace mgb::tensorrt;

/// The types of a row's inputs, and then of its outputs.
static Types getTypes(const PluginSpec &spec, const MgbFunction &row) {
  Types types;
  for (size_t argument : spec.inputs)
    types.push_back(row.parameters[argument].dtype);
  for (size_t i = 0; i < row.numResults; ++i)
    types.push_back(row.parameters[row.numArguments + i].dtype);
  return types;
}

static Types getTypes(const Tensors &tensors) {
  Types types;
  for (const DLTensor &tensor : tensors)
    types.push_back(tensor.dtype);
  return types;
}

static std::string describe(const Types &types, size_t count) {
  std::string text = "(";
  for (size_t i = 0; i < count; ++i) {
    const char *name = mgbGetTypeName(types[i]);
    text.append(i == 0 ? "" : ", ").append(name ? name : "another type");
  }
  return text + ")";
}

/// The arguments of a row: the inputs, with the attributes among them.
class Layer::Call {
public:
  Call(const Layer &layer, const Tensors &inputs, DLDevice device)
      : row(layer.getRow(getTypes(inputs))), arguments(row.numArguments),
        counts(layer.getSpec().attributes.size()) {
    const PluginSpec &spec = layer.getSpec();
    for (size_t i = 0; i < inputs.size(); ++i) {
      arguments[spec.inputs[i]] = inputs[i];
      arguments[spec.inputs[i]].device = device;
    }
    for (size_t i = 0; i < counts.size(); ++i) {
      const MgbParameter &parameter = spec.getParameter(spec.attributes[i]);
      bool isUploaded = parameter.rank > 0 && !layer.lists.empty();
      counts[i] = layer.attributes.getCount(i);
      DLTensor &tensor = arguments[spec.attributes[i].argument];
      tensor.data =
          isUploaded
              ? layer.lists[i].get()
              : const_cast<uint8_t *>(layer.attributes.getBytes(i).data());
      tensor.device = parameter.rank > 0 ? device : DLDevice{kDLCPU, 0};
      tensor.ndim = parameter.rank;
      tensor.dtype = parameter.dtype;
      tensor.shape = &counts[i];
    }
  }

  size_t getWorkspaceBytes() const {
    std::vector<std::array<int64_t, MGB_MAX_RANK>> shapes(row.numResults);
    Tensors results(row.numResults);
    for (size_t i = 0; i < results.size(); ++i)
      results[i].shape = shapes[i].data();
    MgbCall call = makeCall(results);
    MgbStatus status;
    if (mgbInferShapes(&call, &status, &row) != MGB_OK)
      throw std::runtime_error(status.message);
    return call.workspaceBytes;
  }

  void run(Tensors &results, void *workspace, void *stream) const {
    MgbCall call = makeCall(results);
    call.workspace = workspace;
    // TensorRT does not say again how much it has reserved.
    call.workspaceBytes = workspace ? SIZE_MAX : 0;
    MgbContext context = {};
    context.stream = stream;
    MgbStatus status;
    if (mgbRun(&context, &call, &status, &row) != MGB_OK)
      throw std::runtime_error(status.message);
  }

private:
  MgbCall makeCall(Tensors &results) const {
    MgbCall call = {};
    call.arguments = arguments.data();
    call.numArguments = arguments.size();
    call.results = results.data();
    call.numResults = results.size();
    return call;
  }

  const MgbFunction &row;
  Tensors arguments;
  std::vector<int64_t> counts;
};

const MgbFunction *Layer::findRow(const Types &types) const {
  auto areEqual = [](DLDataType a, DLDataType b) {
    return a.code == b.code && a.bits == b.bits;
  };
  for (const MgbFunction *row : getSpec().rows) {
    Types all = getTypes(getSpec(), *row);
    if (types.size() <= all.size() &&
        std::equal(types.begin(), types.end(), all.begin(), areEqual))
      return row;
  }
  return nullptr;
}

void Layer::checkNumInputs(size_t count) const {
  if (size_t required = getSpec().inputs.size(); count != required)
    throw std::runtime_error("takes " + std::to_string(required) +
                             " inputs, but was given " + std::to_string(count));
}

const MgbFunction &Layer::getRow(const Types &inputs) const {
  checkNumInputs(inputs.size());
  if (const MgbFunction *row = findRow(inputs))
    return *row;
  std::string choices;
  for (const MgbFunction *row : getSpec().rows)
    choices.append(choices.empty() ? "" : " or ")
        .append(describe(getTypes(getSpec(), *row), inputs.size()));
  throw std::runtime_error("takes inputs of types " + choices +
                           ", but was given " +
                           describe(inputs, inputs.size()));
}

Types Layer::getOutputTypes(const Types &inputs) const {
  Types all = getTypes(getSpec(), getRow(inputs));
  return {all.begin() + inputs.size(), all.end()};
}

void Layer::checkRanks(const std::vector<int> &inputs) const {
  checkNumInputs(inputs.size());
  const PluginSpec &spec = getSpec();
  for (size_t i = 0; i < inputs.size(); ++i)
    if (int rank = spec.rows.front()->parameters[spec.inputs[i]].rank;
        inputs[i] != rank)
      throw std::runtime_error("input " + std::to_string(i) +
                               " must have rank " + std::to_string(rank) +
                               ", but has rank " + std::to_string(inputs[i]));
}

size_t Layer::getWorkspaceBytes(const Tensors &inputs, DLDevice device) const {
  size_t bytes = Call(*this, inputs, device).getWorkspaceBytes();
  return getSpec().hasBoundedWorkspace ? bytes : 0;
}

void Layer::prepare(DLDevice device) {
  const PluginSpec &spec = getSpec();
  if (device.device_type == kDLCPU || listsDevice == device.device_id)
    return;
  std::vector<DeviceBuffer> uploaded(spec.attributes.size());
  for (size_t i = 0; i < uploaded.size(); ++i)
    if (spec.getParameter(spec.attributes[i]).rank > 0)
      uploaded[i] = upload(attributes.getBytes(i),
                           spec.rows.front()->module->driver, device.device_id);
  lists = std::move(uploaded);
  listsDevice = device.device_id;
}

void Layer::enqueue(const Tensors &inputs, Tensors outputs, void *workspace,
                    DLDevice device, void *stream) {
  prepare(device);
  for (DLTensor &output : outputs)
    output.device = device;
  Call(*this, inputs, device)
      .run(outputs, getSpec().hasBoundedWorkspace ? workspace : nullptr,
           stream);
}
