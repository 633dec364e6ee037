//===- PluginSpec.h - What is generated for a plugin ------------*- C++ -*-===//
//
// Types, ranks and static extents are not here: each row's `MgbFunction` has
// them. Whatever fails in this project throws `std::runtime_error`, which
// Adapter.cpp turns into a message and a status.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_TENSORRT_PLUGINSPEC_H
#define MGB_TENSORRT_PLUGINSPEC_H

#include "Mgb/Runtime/Function.h"

#include <optional>
#include <vector>

namespace mgb::tensorrt {

using Bytes = std::vector<uint8_t>;

struct AttributeSpec {
  const char *name;
  /// Its position among the function's arguments.
  size_t argument;
  std::optional<Bytes> defaultValue;
};

enum class Operation { Add, Multiply, FloorDivide, CeilDivide, Min, Max };

/// An output's extent, as an expression.
struct Extent {
  enum Kind { Constant, Input, AttributeValue, AttributeLength, Apply };

  static Extent constant(int64_t value) { return {Constant, value}; }
  static Extent input(int64_t index, int axis) { return {Input, index, axis}; }
  static Extent valueOf(int64_t index) { return {AttributeValue, index}; }
  static Extent lengthOf(int64_t index) { return {AttributeLength, index}; }
  static Extent apply(Operation operation, Extent lhs, Extent rhs) {
    return {Apply, 0, 0, operation, {std::move(lhs), std::move(rhs)}};
  }

  Kind kind;
  /// The constant, or which input or attribute.
  int64_t number;
  int axis = 0;
  Operation operation = {};
  std::vector<Extent> operands = {};
};

struct PluginSpec {
  const char *name;
  const char *version;
  const char *nameSpace;
  /// The dtype matrix. Its rows differ in their tensors' element types alone.
  std::vector<const MgbFunction *> rows;
  /// The position of each input among the function's arguments.
  std::vector<size_t> inputs;
  std::vector<AttributeSpec> attributes;
  std::vector<std::vector<Extent>> outputShapes;
  /// Whether no temporary grows as an input shrinks. If one may, no workspace
  /// suits a whole profile, and each call allocates its own on the stream.
  bool hasBoundedWorkspace;

  const MgbParameter &getParameter(const AttributeSpec &attribute) const {
    return rows.front()->parameters[attribute.argument];
  }
};

/// Defined in the generated Plugins.cpp.
const std::vector<PluginSpec> &getPlugins();

} // namespace mgb::tensorrt

#endif // MGB_TENSORRT_PLUGINSPEC_H
