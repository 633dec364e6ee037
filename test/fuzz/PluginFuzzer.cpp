//===- PluginFuzzer.cpp - The fields of a TensorRT plugin -----------------===//
//
// Stored attributes are a list of fields, and so reach all that given ones do.
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "Layer.h"

#include <array>
#include <stdexcept>

using namespace mgb::tensorrt;

/// Puts the attributes through the plugin's own checks and shape arithmetic.
static void configure(const Layer &layer) {
  const PluginSpec &spec = layer.getSpec();
  std::array<int64_t, MGB_MAX_RANK> shape;
  shape.fill(3);
  Tensors inputs;
  for (size_t argument : spec.inputs) {
    const MgbParameter &parameter = spec.rows.front()->parameters[argument];
    inputs.push_back({.ndim = parameter.rank,
                      .dtype = parameter.dtype,
                      .shape = shape.data()});
  }
  layer.getWorkspaceBytes(inputs, {kDLCPU, 0});
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  for (const PluginSpec &spec : getPlugins()) {
    Bytes stored;
    try {
      Layer layer(Attributes::deserialize(spec, data, size));
      stored = layer.getAttributes().serialize();
      configure(layer);
    } catch (const std::runtime_error &error) {
      require(*error.what() != '\0', "a refusal gives its reason");
    }
    if (stored.empty())
      continue;
    auto again = Attributes::deserialize(spec, stored.data(), stored.size());
    require(again.serialize() == stored, "attributes read back the same");
  }
  return 0;
}
