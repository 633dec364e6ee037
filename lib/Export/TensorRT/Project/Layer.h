//===- Layer.h - What a plugin does, in DLPack's terms ----------*- C++ -*-===//

#ifndef MGB_TENSORRT_LAYER_H
#define MGB_TENSORRT_LAYER_H

#include "Attributes.h"
#include "DeviceBuffer.h"

namespace mgb::tensorrt {

using Types = std::vector<DLDataType>;
using Tensors = std::vector<DLTensor>;

/// One use of a plugin, for one thread at a time. `device` is where its tensors
/// will lie.
class Layer {
public:
  explicit Layer(Attributes attributes) : attributes(std::move(attributes)) {}

  const PluginSpec &getSpec() const { return attributes.getSpec(); }
  const Attributes &getAttributes() const { return attributes; }

  /// Whether a row's inputs, followed by its outputs, begin with `types`.
  bool supports(const Types &types) const { return findRow(types); }

  Types getOutputTypes(const Types &inputs) const;

  /// `builder` has `constant(value)`, `input(index, axis)` and
  /// `apply(operation, lhs, rhs)`. The inputs must have passed `checkRanks`.
  template <typename Builder>
  auto build(const Extent &extent, Builder &builder) const
      -> decltype(builder.constant(0)) {
    switch (extent.kind) {
    case Extent::Constant:
      return builder.constant(extent.number);
    case Extent::Input:
      return builder.input(extent.number, extent.axis);
    case Extent::AttributeValue:
      return builder.constant(attributes.getInteger(extent.number));
    case Extent::AttributeLength:
      return builder.constant(attributes.getCount(extent.number));
    case Extent::Apply:
      break;
    }
    return builder.apply(extent.operation, build(extent.operands[0], builder),
                         build(extent.operands[1], builder));
  }

  void checkRanks(const std::vector<int> &inputs) const;

  /// Checks the inputs, whose data it does not read. The workspace is enough
  /// for all smaller shapes too.
  size_t getWorkspaceBytes(const Tensors &inputs, DLDevice device) const;

  /// Copies the lists to the device, unless they are there.
  void prepare(DLDevice device);

  /// `workspace` has as many bytes as `getWorkspaceBytes` gave for shapes at
  /// least as large.
  void enqueue(const Tensors &inputs, Tensors outputs, void *workspace,
               DLDevice device, void *stream);

private:
  class Call;

  const MgbFunction *findRow(const Types &types) const;
  const MgbFunction &getRow(const Types &inputs) const;
  void checkNumInputs(size_t count) const;

  Attributes attributes;
  /// For each attribute, on the device `listsDevice`. Scalars have none.
  std::vector<DeviceBuffer> lists;
  std::optional<int32_t> listsDevice;
};

} // namespace mgb::tensorrt

#endif // MGB_TENSORRT_LAYER_H
