//===- Plugins.h - Functions as TensorRT's plugins --------------*- C++ -*-===//

#ifndef MGB_LIB_EXPORT_TENSORRT_PLUGINS_H
#define MGB_LIB_EXPORT_TENSORRT_PLUGINS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb::tensorrt {

struct PluginAttribute {
  std::string name;
  unsigned argument;
  Type type;
  /// May be null.
  TypedAttr defaultValue;

  bool operator==(const PluginAttribute &) const = default;
};

/// How a function's arguments divide into inputs and attributes.
struct Arguments {
  SmallVector<unsigned> inputs;
  SmallVector<PluginAttribute> attributes;

  bool operator==(const Arguments &) const = default;
};

struct Shapes {
  /// Each extent of each output, as C++ that makes the project's `Extent`.
  SmallVector<SmallVector<std::string>> outputs;
  /// Whether the largest inputs need the largest workspace.
  bool hasBoundedWorkspace = true;
};

/// A row of the dtype matrix.
struct Row {
  std::string function;
  SmallVector<Type> inputs;
  SmallVector<Type> outputs;
};

struct Plugin {
  std::string name;
  Arguments arguments;
  Shapes shapes;
  SmallVector<Row> rows;
};

/// Reads the shapes of a function that has been through the GPU's planning
/// stages, or reports an extent that TensorRT cannot compute.
FailureOr<Shapes> describeShapes(func::FuncOp planned,
                                 const Arguments &arguments);

/// Groups the public functions by `mgb.plugin`, or reports what TensorRT cannot
/// take.
FailureOr<SmallVector<Plugin, 0>> collectPlugins(ModuleOp module);

} // namespace mlir::mgb::tensorrt

#endif // MGB_LIB_EXPORT_TENSORRT_PLUGINS_H
