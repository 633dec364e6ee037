//===- Adapter.cpp - TensorRT's interfaces over Layer ---------------------===//
//
// This is the only file that knows TensorRT. It uses its headers alone, so the
// library needs no libnvinfer.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include <NvInferRuntime.h>

#include <atomic>
#include <cstdio>
#include <deque>
#include <dlfcn.h>
#include <stdexcept>

using namespace mgb::tensorrt;
using namespace nvinfer1;

/// The one field that an engine stores.
constexpr char kStateField[] = "mgb.state";

constexpr std::pair<DataType, DLDataType> kTensorTypes[] = {
    {DataType::kFLOAT, {kDLFloat, 32, 1}}, {DataType::kHALF, {kDLFloat, 16, 1}},
    {DataType::kBF16, {kDLBfloat, 16, 1}}, {DataType::kINT8, {kDLInt, 8, 1}},
    {DataType::kINT32, {kDLInt, 32, 1}},   {DataType::kINT64, {kDLInt, 64, 1}},
};

constexpr std::pair<PluginFieldType, DLDataType> kFieldTypes[] = {
    {PluginFieldType::kINT32, {kDLInt, 32, 1}},
    {PluginFieldType::kINT64, {kDLInt, 64, 1}},
    {PluginFieldType::kINT16, {kDLInt, 16, 1}},
    {PluginFieldType::kINT8, {kDLInt, 8, 1}},
    {PluginFieldType::kFLOAT32, {kDLFloat, 32, 1}},
    {PluginFieldType::kFLOAT64, {kDLFloat, 64, 1}},
};

/// A type that the table lacks has no bits, and so matches nothing.
template <typename Table, typename Type>
static DLDataType toDLPack(const Table &table, Type type) {
  for (const auto &[theirs, ours] : table)
    if (theirs == type)
      return ours;
  return {};
}

/// Only a bool attribute is in neither table, and it takes the first type.
template <typename Table>
static auto toTensorRT(const Table &table, DLDataType type) {
  for (const auto &[theirs, ours] : table)
    if (ours.code == type.code && ours.bits == type.bits)
      return theirs;
  return table[0].first;
}

static std::atomic<ILoggerFinder *> loggerFinder;

/// Gives TensorRT's status for `act`, and logs why it failed.
template <typename Action>
static int32_t attempt(const PluginSpec &spec, Action act) noexcept {
  try {
    act();
    return 0;
  } catch (const std::exception &error) {
    char message[2 * MGB_MESSAGE_BYTES];
    std::snprintf(message, sizeof message, "%s: %s", spec.name, error.what());
    ILoggerFinder *finder = loggerFinder;
    if (ILogger *logger = finder ? finder->findLogger() : nullptr)
      logger->log(ILogger::Severity::kERROR, message);
    else
      std::fprintf(stderr, "%s\n", message);
    return 1;
  }
}

/// TensorRT's device is the thread's. A thread with no context is on the first.
static DLDevice getDevice() {
  static void *cuda = dlopen("libcuda.so.1", RTLD_LAZY);
  static auto *query = reinterpret_cast<int (*)(int *)>(
      cuda ? dlsym(cuda, "cuCtxGetDevice") : nullptr);
  int device;
  return {kDLCUDA, query && query(&device) == 0 ? device : 0};
}

static DLTensor describe(DataType type, const Dims &dims, const void *data) {
  DLTensor tensor = {};
  tensor.data = const_cast<void *>(data);
  tensor.ndim = dims.nbDims;
  tensor.dtype = toDLPack(kTensorTypes, type);
  tensor.shape = const_cast<int64_t *>(dims.d);
  return tensor;
}

static Tensors describe(const PluginTensorDesc *tensors, size_t count,
                        const void *const *data = nullptr) {
  Tensors described;
  for (size_t i = 0; i < count; ++i)
    described.push_back(
        describe(tensors[i].type, tensors[i].dims, data ? data[i] : nullptr));
  return described;
}

static Tensors describeLargest(const DynamicPluginTensorDesc *tensors,
                               size_t count) {
  Tensors described;
  for (size_t i = 0; i < count; ++i)
    described.push_back(
        describe(tensors[i].desc.type, tensors[i].max, nullptr));
  return described;
}

namespace {

struct ExtentBuilder {
  using Expr = const IDimensionExpr *;

  Expr constant(int64_t value) { return check(builder.constant(value)); }
  Expr input(int64_t index, int axis) { return inputs[index].d[axis]; }
  Expr apply(Operation operation, Expr lhs, Expr rhs) {
    // In the order of `Operation`.
    constexpr DimensionOperation kOperations[] = {
        DimensionOperation::kSUM,       DimensionOperation::kPROD,
        DimensionOperation::kFLOOR_DIV, DimensionOperation::kCEIL_DIV,
        DimensionOperation::kMIN,       DimensionOperation::kMAX};
    return check(builder.operation(kOperations[int(operation)], *lhs, *rhs));
  }

  static Expr check(Expr expr) {
    return expr ? expr : throw std::runtime_error("an extent was refused");
  }

  const DimsExprs *inputs;
  IExprBuilder &builder;
};

/// Plugins and creators give the same three names.
template <typename Interface>
class Named : public Interface {
public:
  explicit Named(const PluginSpec &spec) : spec(spec) {}

  const char *getPluginName() const noexcept final { return spec.name; }
  const char *getPluginVersion() const noexcept final { return spec.version; }
  const char *getPluginNamespace() const noexcept final {
    return spec.nameSpace;
  }

protected:
  const PluginSpec &spec;
};

class Plugin final : public IPluginV3,
                     public Named<IPluginV3OneCore>,
                     public IPluginV3OneBuild,
                     public IPluginV3OneRuntime {
public:
  explicit Plugin(const Attributes &attributes)
      : Named(attributes.getSpec()), layer(attributes),
        state(attributes.serialize()),
        stateField(kStateField, state.data(), PluginFieldType::kUNKNOWN,
                   int32_t(state.size())),
        stored{1, &stateField} {}

  IPluginCapability *
  getCapabilityInterface(PluginCapabilityType type) noexcept final {
    if (type == PluginCapabilityType::kBUILD)
      return static_cast<IPluginV3OneBuild *>(this);
    if (type == PluginCapabilityType::kRUNTIME)
      return static_cast<IPluginV3OneRuntime *>(this);
    return static_cast<IPluginV3OneCore *>(this);
  }

  IPluginV3 *clone() noexcept final {
    IPluginV3 *copy = nullptr;
    attempt(spec, [&] { copy = new Plugin(layer.getAttributes()); });
    return copy;
  }

  int32_t getNbOutputs() const noexcept final {
    return int32_t(spec.outputShapes.size());
  }

  int32_t getFormatCombinationLimit() noexcept final {
    return int32_t(spec.rows.size());
  }

  int32_t getOutputDataTypes(DataType *outputs, int32_t numOutputs,
                             const DataType *inputs,
                             int32_t numInputs) const noexcept final {
    return attempt(spec, [&] {
      Types given;
      for (int32_t i = 0; i < numInputs; ++i)
        given.push_back(toDLPack(kTensorTypes, inputs[i]));
      Types found = layer.getOutputTypes(given);
      for (int32_t i = 0; i < numOutputs; ++i)
        outputs[i] = toTensorRT(kTensorTypes, found.at(i));
    });
  }

  int32_t getOutputShapes(const DimsExprs *inputs, int32_t numInputs,
                          const DimsExprs *, int32_t numShapeInputs,
                          DimsExprs *outputs, int32_t numOutputs,
                          IExprBuilder &exprBuilder) noexcept final {
    return attempt(spec, [&] {
      if (numShapeInputs != 0)
        throw std::runtime_error("takes no shape inputs");
      std::vector<int> ranks;
      for (int32_t i = 0; i < numInputs; ++i)
        ranks.push_back(inputs[i].nbDims);
      layer.checkRanks(ranks);
      ExtentBuilder builder{inputs, exprBuilder};
      for (int32_t i = 0; i < numOutputs; ++i) {
        DimsExprs &shape = outputs[i];
        shape.nbDims = 0;
        for (const Extent &extent : spec.outputShapes.at(i))
          shape.d[shape.nbDims++] = layer.build(extent, builder);
      }
    });
  }

  bool supportsFormatCombination(int32_t position,
                                 const DynamicPluginTensorDesc *tensors,
                                 int32_t, int32_t) noexcept final {
    bool hasRow = false;
    attempt(spec, [&] {
      Types types;
      for (int32_t i = 0; i <= position; ++i)
        types.push_back(toDLPack(kTensorTypes, tensors[i].desc.type));
      hasRow = layer.supports(types);
    });
    return hasRow && tensors[position].desc.format == TensorFormat::kLINEAR;
  }

  /// Fails where `getWorkspaceSize`, which has no status, would.
  int32_t configurePlugin(const DynamicPluginTensorDesc *inputs,
                          int32_t numInputs, const DynamicPluginTensorDesc *,
                          int32_t) noexcept final {
    return attempt(spec, [&] {
      layer.getWorkspaceBytes(describeLargest(inputs, numInputs), getDevice());
    });
  }

  size_t getWorkspaceSize(const DynamicPluginTensorDesc *inputs,
                          int32_t numInputs, const DynamicPluginTensorDesc *,
                          int32_t) const noexcept final {
    size_t bytes = 0;
    attempt(spec, [&] {
      bytes = layer.getWorkspaceBytes(describeLargest(inputs, numInputs),
                                      getDevice());
    });
    return bytes;
  }

  int32_t onShapeChange(const PluginTensorDesc *inputs, int32_t numInputs,
                        const PluginTensorDesc *, int32_t) noexcept final {
    return attempt(spec, [&] {
      layer.getWorkspaceBytes(describe(inputs, numInputs), getDevice());
      layer.prepare(getDevice());
    });
  }

  int32_t enqueue(const PluginTensorDesc *inputs,
                  const PluginTensorDesc *outputs, const void *const *inputData,
                  void *const *outputData, void *workspace,
                  cudaStream_t stream) noexcept final {
    return attempt(spec, [&] {
      layer.enqueue(describe(inputs, spec.inputs.size(), inputData),
                    describe(outputs, spec.outputShapes.size(), outputData),
                    workspace, getDevice(), stream);
    });
  }

  IPluginV3 *attachToContext(IPluginResourceContext *) noexcept final {
    return clone();
  }

  const PluginFieldCollection *getFieldsToSerialize() noexcept final {
    return &stored;
  }

private:
  Layer layer;
  Bytes state;
  PluginField stateField;
  PluginFieldCollection stored;
};

class Creator final : public Named<IPluginCreatorV3One> {
public:
  explicit Creator(const PluginSpec &spec) : Named(spec) {
    for (const AttributeSpec &attribute : spec.attributes) {
      const MgbParameter &parameter = spec.getParameter(attribute);
      int64_t length = parameter.rank == 0 ? 1 : parameter.shape[0];
      fields.emplace_back(attribute.name, nullptr,
                          toTensorRT(kFieldTypes, parameter.dtype),
                          length == MGB_DYNAMIC ? 0 : int32_t(length));
    }
    names = {int32_t(fields.size()), fields.data()};
  }

  const PluginFieldCollection *getFieldNames() noexcept final { return &names; }

  IPluginV3 *createPlugin(const char *, const PluginFieldCollection *given,
                          TensorRTPhase) noexcept final {
    IPluginV3 *plugin = nullptr;
    attempt(spec, [&] { plugin = new Plugin(readAttributes(given)); });
    return plugin;
  }

private:
  Attributes readAttributes(const PluginFieldCollection *given) const {
    std::vector<Field> values;
    for (int32_t i = 0; given && i < given->nbFields; ++i) {
      const PluginField &field = given->fields[i];
      std::string name = field.name ? field.name : "";
      if (name == kStateField && field.type == PluginFieldType::kUNKNOWN &&
          given->nbFields == 1)
        return Attributes::deserialize(spec, field.data,
                                       std::max(field.length, 0));
      // A parser may pass an attribute that a node lacks with no type.
      if (field.data || field.type != PluginFieldType::kUNKNOWN)
        values.push_back({name, toDLPack(kFieldTypes, field.type), field.data,
                          field.length});
    }
    return {spec, values};
  }

  std::vector<PluginField> fields;
  PluginFieldCollection names;
};

struct Creators {
  Creators() {
    for (const PluginSpec &spec : getPlugins())
      list.push_back(&owned.emplace_back(spec));
  }

  std::deque<Creator> owned;
  std::vector<IPluginCreatorInterface *> list;
};

} // namespace

extern "C" void setLoggerFinder(ILoggerFinder *finder) {
  loggerFinder = finder;
}

extern "C" IPluginCreatorInterface *const *getCreators(int32_t &count) {
  static Creators creators;
  count = int32_t(creators.list.size());
  return creators.list.data();
}
