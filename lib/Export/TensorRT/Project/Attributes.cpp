//===- Attributes.cpp - A layer's attributes, given or stored -------------===//

#include "Attributes.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

using namespace mgb::tensorrt;

constexpr uint32_t kMagic = 'M' | 'G' << 8 | 'B' << 16 | 'T' << 24;
constexpr uint32_t kFormatVersion = 1;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

template <typename T>
static T load(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename T>
static void append(Bytes &bytes, T value, size_t size = sizeof(T)) {
  bytes.resize(bytes.size() + size);
  std::memcpy(&bytes[bytes.size() - size], &value, size);
}

static bool isInteger(DLDataType type) {
  return (type.code == kDLInt || type.code == MGB_DL_BOOL) &&
         mgbGetTypeName(type);
}

static bool isFloat(DLDataType type) {
  return type.code == kDLFloat && (type.bits == 32 || type.bits == 64);
}

static int64_t loadInteger(const void *address, DLDataType type) {
  return type.bits == 8    ? load<int8_t>(address)
         : type.bits == 16 ? load<int16_t>(address)
         : type.bits == 32 ? load<int32_t>(address)
                           : load<int64_t>(address);
}

[[noreturn]] static void reject(const std::string &name,
                                const std::string &problem) {
  throw std::runtime_error("attribute '" + name + "' " + problem);
}

/// Returns false if the number is beyond the range of `to`.
static bool appendConverted(Bytes &bytes, const void *element, DLDataType from,
                            DLDataType to) {
  if (isInteger(to)) {
    int64_t value = loadInteger(element, from);
    append(bytes, value, to.bits / 8);
    return to.code == MGB_DL_BOOL ? value == 0 || value == 1
                                  : value == loadInteger(&value, to);
  }
  double value = isInteger(from)   ? double(loadInteger(element, from))
                 : from.bits == 32 ? load<float>(element)
                                   : load<double>(element);
  if (to.bits == 64) {
    append(bytes, value);
    return true;
  }
  append(bytes, float(value));
  return std::isinf(float(value)) == std::isinf(value);
}

static Bytes convert(const Field &field, const MgbParameter &parameter) {
  DLDataType from = field.type;
  DLDataType to = parameter.dtype;
  if (!isInteger(from) && !(isFloat(from) && isFloat(to)))
    reject(field.name, isFloat(to) ? "must be given as integers, f32 or f64"
                                   : "must be given as integers");
  if (field.count < 0 || (field.count > 0 && !field.data))
    reject(field.name, "has no data");
  int64_t required = parameter.rank == 0 ? 1 : parameter.shape[0];
  if (required != MGB_DYNAMIC && field.count != required)
    reject(field.name, "must have length " + std::to_string(required) +
                           ", but has " + std::to_string(field.count));
  Bytes bytes;
  const auto *element = static_cast<const uint8_t *>(field.data);
  for (int64_t i = 0; i < field.count; ++i, element += from.bits / 8)
    if (!appendConverted(bytes, element, from, to))
      reject(field.name, std::string("has a value beyond the range of ") +
                             mgbGetTypeName(to));
  return bytes;
}

Attributes::Attributes(const PluginSpec &spec, const std::vector<Field> &fields)
    : spec(&spec) {
  const std::vector<AttributeSpec> &known = spec.attributes;
  std::vector<std::optional<Bytes>> given(known.size());
  for (const Field &field : fields) {
    auto match =
        std::find_if(known.begin(), known.end(),
                     [&](const auto &each) { return field.name == each.name; });
    if (match == known.end())
      reject(field.name, "is unknown");
    std::optional<Bytes> &value = given[match - known.begin()];
    if (value)
      reject(field.name, "is given twice");
    value = convert(field, spec.getParameter(*match));
  }
  for (size_t i = 0; i < known.size(); ++i) {
    if (!given[i] && !known[i].defaultValue)
      reject(known[i].name, "is missing, and has no default");
    values.push_back(given[i] ? *given[i] : *known[i].defaultValue);
  }
}

int64_t Attributes::getCount(size_t index) const {
  return int64_t(values[index].size()) / (getType(index).bits / 8);
}

int64_t Attributes::getInteger(size_t index) const {
  return loadInteger(values[index].data(), getType(index));
}

Bytes Attributes::serialize() const {
  Bytes bytes;
  append(bytes, kMagic);
  append(bytes, kFormatVersion);
  append(bytes, uint32_t(values.size()));
  for (size_t i = 0; i < values.size(); ++i) {
    std::string name = spec->attributes[i].name;
    append(bytes, uint32_t(name.size()));
    bytes.insert(bytes.end(), name.begin(), name.end());
    append(bytes, getType(i).code);
    append(bytes, getType(i).bits);
    append(bytes, uint32_t(getCount(i)));
    bytes.insert(bytes.end(), values[i].begin(), values[i].end());
  }
  return bytes;
}

namespace {
struct Reader {
  const char *take(uint64_t bytes) {
    if (bytes > remaining)
      throw std::runtime_error("the stored attributes are truncated");
    remaining -= bytes;
    next += bytes;
    return next - bytes;
  }

  template <typename T>
  T read() {
    return load<T>(take(sizeof(T)));
  }

  const char *next;
  size_t remaining;
};
} // namespace

Attributes Attributes::deserialize(const PluginSpec &spec, const void *data,
                                   size_t bytes) {
  Reader reader{static_cast<const char *>(data), data ? bytes : 0};
  if (reader.read<uint32_t>() != kMagic)
    throw std::runtime_error("the stored attributes are not in mgb's format");
  if (auto version = reader.read<uint32_t>(); version != kFormatVersion)
    throw std::runtime_error(
        "the stored attributes have format version " + std::to_string(version) +
        ", but this plugin reads " + std::to_string(kFormatVersion));
  std::vector<Field> fields;
  for (auto count = reader.read<uint32_t>(); count > 0; --count) {
    Field &field = fields.emplace_back();
    auto length = reader.read<uint32_t>();
    field.name.assign(reader.take(length), length);
    field.type = {reader.read<uint8_t>(), reader.read<uint8_t>(), 1};
    field.count = reader.read<uint32_t>();
    field.data = reader.take(field.count * (field.type.bits / 8));
  }
  if (reader.remaining != 0)
    throw std::runtime_error("the stored attributes have bytes left over");
  return {spec, fields};
}
