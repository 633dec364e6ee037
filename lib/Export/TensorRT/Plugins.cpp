//===- Plugins.cpp - Functions as TensorRT's plugins ----------------------===//

#include "Plugins.h"

#include "../Functions.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/GpuPipeline.h"
#include "Mgb/Transforms/Signature.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::tensorrt;

constexpr StringLiteral kPluginAttrName = "mgb.plugin";
constexpr StringLiteral kAttributeAttrName = "mgb.attribute";
constexpr StringLiteral kDefaultAttrName = "mgb.default";
constexpr int64_t kMaxRank = 8;

static ArrayRef<int64_t> getExtents(Type type) {
  auto array = dyn_cast<ShapedType>(type);
  return array ? array.getShape() : ArrayRef<int64_t>();
}

/// TensorRT takes names as C strings, and the manager as JSON.
static FailureOr<std::string> readName(Attribute attribute, StringRef key,
                                       Location loc) {
  auto name = dyn_cast<StringAttr>(attribute);
  if (name && !name.empty() && !name.getValue().contains('\0') &&
      llvm::json::isUTF8(name.getValue()))
    return name.str();
  return emitError(loc, "'")
         << key << "' must be a name in UTF-8, but is " << attribute;
}

static LogicalResult checkTensor(Type type, const Twine &name, Location loc) {
  Type element = getElementTypeOrSelf(type);
  if (!element.isF32() && !element.isF16() && !element.isBF16() &&
      !element.isSignlessInteger(8) && !element.isSignlessInteger(32) &&
      !element.isSignlessInteger(64))
    return emitError(loc, "TensorRT takes tensors of f32, f16, bf16, i8, i32 "
                          "or i64, but ")
           << name << " has " << element;
  if (int64_t rank = getExtents(type).size(); rank > kMaxRank)
    return emitError(loc, "TensorRT takes ranks up to ")
           << kMaxRank << ", but " << name << " has rank " << rank;
  return success();
}

static bool isValueOf(Attribute value, Type type) {
  if (auto list = dyn_cast<DenseIntOrFPElementsAttr>(value))
    return isa<ShapedType>(type) &&
           list.getElementType() == getElementTypeOrSelf(type) &&
           succeeded(verifyCompatibleShape(list.getType(), type));
  return isa<IntegerAttr, FloatAttr>(value) &&
         cast<TypedAttr>(value).getType() == type;
}

static FailureOr<PluginAttribute> readAttribute(func::FuncOp function,
                                                BlockArgument argument) {
  unsigned position = argument.getArgNumber();
  Location loc = argument.getLoc();
  Attribute mark = function.getArgAttr(position, kAttributeAttrName);
  FailureOr<std::string> name = isa<UnitAttr>(mark)
                                    ? "arg" + std::to_string(position)
                                    : readName(mark, kAttributeAttrName, loc);
  if (failed(name))
    return failure();
  Type type = argument.getType();
  Type element = getElementTypeOrSelf(type);
  if ((isa<ShapedType>(type) && getExtents(type).size() != 1) ||
      !(element.isF32() || element.isF64() || element.isSignlessIntOrIndex()))
    return emitError(loc, "an attribute must be a scalar or a list of f32, "
                          "f64, index or signless integers, but has type ")
           << type;
  Attribute value = function.getArgAttr(position, kDefaultAttrName);
  if (value && !isValueOf(value, type))
    return emitError(loc, "'")
           << kDefaultAttrName << "' must be a value of type " << type
           << ", but is " << value;
  return PluginAttribute{*name, position, type,
                         cast_if_present<TypedAttr>(value)};
}

static FailureOr<Arguments> readArguments(func::FuncOp function) {
  Arguments arguments;
  for (BlockArgument argument : function.getArguments()) {
    unsigned position = argument.getArgNumber();
    Location loc = argument.getLoc();
    if (!function.getArgAttr(position, kAttributeAttrName)) {
      if (!isa<ShapedType>(argument.getType()))
        return emitError(loc, "TensorRT's inputs are tensors: mark this scalar "
                              "with '")
               << kAttributeAttrName << "', or make it a tensor of rank 0";
      if (failed(checkTensor(argument.getType(), "argument " + Twine(position),
                             loc)))
        return failure();
      arguments.inputs.push_back(position);
      continue;
    }
    FailureOr<PluginAttribute> attribute = readAttribute(function, argument);
    if (failed(attribute))
      return failure();
    for (const PluginAttribute &other : arguments.attributes)
      if (other.name == attribute->name)
        return emitError(loc, "two attributes are named '")
               << other.name << "'";
    arguments.attributes.push_back(*attribute);
  }
  return arguments;
}

/// Planning has made writes and layouts explicit.
static LogicalResult checkBuffers(func::FuncOp function, func::FuncOp planned) {
  for (BlockArgument argument : function.getArguments()) {
    unsigned position = argument.getArgNumber();
    if (planned.getArgAttr(position, kWrittenAttrName))
      return emitError(argument.getLoc(), "TensorRT's inputs are read-only: "
                                          "return the new value instead");
    auto type = dyn_cast<MemRefType>(planned.getArgumentTypes()[position]);
    if (type && !type.getLayout().isIdentity())
      return emitError(argument.getLoc(),
                       "TensorRT's tensors are row-major, but this has layout ")
             << type.getLayout();
  }
  return success();
}

static FailureOr<Plugin> describe(func::FuncOp function, func::FuncOp planned) {
  Location loc = function.getLoc();
  Attribute mark = function->getAttr(kPluginAttrName);
  FailureOr<std::string> name =
      mark ? readName(mark, kPluginAttrName, loc) : function.getName().str();
  FailureOr<Arguments> arguments = readArguments(function);
  if (failed(name) || failed(arguments) ||
      failed(checkBuffers(function, planned)))
    return failure();
  if (function.getNumResults() == 0)
    return emitError(loc, "a plugin must have a result");
  Row row{
      function.getName().str(), {}, llvm::to_vector(function.getResultTypes())};
  for (unsigned position : arguments->inputs)
    row.inputs.push_back(function.getArgumentTypes()[position]);
  for (auto [index, type] : llvm::enumerate(row.outputs))
    if (failed(checkTensor(type, "result " + Twine(index), loc)))
      return failure();
  FailureOr<Shapes> shapes = describeShapes(planned, *arguments);
  if (failed(shapes))
    return failure();
  return Plugin{*name, *arguments, *shapes, {row}};
}

/// TensorRT asks for shapes before it has chosen a row, and then chooses by the
/// inputs' types.
static LogicalResult addRow(Plugin &plugin, const Plugin &other, Location loc) {
  const Row &first = plugin.rows.front();
  const Row &added = other.rows.front();
  auto refuse = [&](const Row &earlier) {
    return emitError(loc, "@")
           << added.function << " and @" << earlier.function
           << " are rows of plugin '" << plugin.name << "', so must ";
  };
  if (plugin.arguments != other.arguments)
    return refuse(first) << "have the same attributes in the same places";
  auto getShapes = [](const Row &row) {
    return llvm::map_to_vector(row.inputs, getExtents);
  };
  if (getShapes(first) != getShapes(added) ||
      plugin.shapes.outputs != other.shapes.outputs)
    return refuse(first) << "have the same shapes, derived in the same way";
  auto getTypes = [](const Row &row) {
    return llvm::map_to_vector(
        row.inputs, [](Type type) { return getElementTypeOrSelf(type); });
  };
  for (const Row &row : plugin.rows)
    if (getTypes(row) == getTypes(added))
      return refuse(row) << "differ in their inputs' element types";
  plugin.shapes.hasBoundedWorkspace &= other.shapes.hasBoundedWorkspace;
  plugin.rows.push_back(added);
  return success();
}

FailureOr<SmallVector<Plugin, 0>> tensorrt::collectPlugins(ModuleOp module) {
  OwningOpRef<ModuleOp> planned = module.clone();
  PassManager pm(module.getContext());
  buildFrontStages(pm, /*fuse=*/true);
  buildGpuPlanningStages(pm, {});
  if (failed(pm.run(*planned)))
    return failure();

  SmallVector<Plugin, 0> plugins;
  for (func::FuncOp function : getPublicFunctions(module)) {
    FailureOr<Plugin> plugin = describe(
        function, planned->lookupSymbol<func::FuncOp>(function.getName()));
    if (failed(plugin))
      return failure();
    Plugin *earlier = llvm::find_if(
        plugins, [&](const Plugin &each) { return each.name == plugin->name; });
    if (earlier == plugins.end())
      plugins.push_back(*plugin);
    else if (failed(addRow(*earlier, *plugin, function.getLoc())))
      return failure();
  }
  return plugins;
}
