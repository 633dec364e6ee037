//===- Attributes.h - A layer's attributes, given or stored -----*- C++ -*-===//

#ifndef MGB_TENSORRT_ATTRIBUTES_H
#define MGB_TENSORRT_ATTRIBUTES_H

#include "PluginSpec.h"

#include <string>

namespace mgb::tensorrt {

/// A value that a plugin is created with. `data` need not be aligned.
struct Field {
  std::string name;
  DLDataType type;
  const void *data;
  int64_t count;
};

/// A value for each of a plugin's attributes, in the type that it takes.
class Attributes {
public:
  Attributes(const PluginSpec &spec, const std::vector<Field> &fields);

  /// Engines store this form, so every later release must read it. All its
  /// numbers are little-endian:
  ///
  ///   "MGBT", u32 version, u32 number of fields, and for each field:
  ///   u32 length, name, u8 DLPack type code, u8 bits, u32 count, elements
  Bytes serialize() const;
  static Attributes deserialize(const PluginSpec &spec, const void *data,
                                size_t bytes);

  const PluginSpec &getSpec() const { return *spec; }
  const Bytes &getBytes(size_t index) const { return values[index]; }
  int64_t getCount(size_t index) const;
  /// The value of an attribute that is one integer.
  int64_t getInteger(size_t index) const;

private:
  DLDataType getType(size_t index) const {
    return spec->getParameter(spec->attributes[index]).dtype;
  }

  const PluginSpec *spec;
  std::vector<Bytes> values;
};

} // namespace mgb::tensorrt

#endif // MGB_TENSORRT_ATTRIBUTES_H
