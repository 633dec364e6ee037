//===- Status.cpp - Reporting why a call failed ---------------------------===//

#include "Status.h"

#include <cstdarg>
#include <cstdio>

using namespace mlir::mgb::runtime;

MgbCode mlir::mgb::runtime::fail(MgbStatus *status, MgbCode code,
                                 const char *format, ...) {
  if (!status)
    return code;
  va_list values;
  va_start(values, format);
  std::vsnprintf(status->message, MGB_MESSAGE_BYTES, format, values);
  va_end(values);
  return code;
}

MgbCode Reporter::fail(MgbCode code, const char *format, ...) const {
  if (!status)
    return code;
  int used = std::snprintf(status->message, MGB_MESSAGE_BYTES,
                           "@%.256s: ", function.name);
  va_list values;
  va_start(values, format);
  std::vsnprintf(status->message + used, MGB_MESSAGE_BYTES - used, format,
                 values);
  va_end(values);
  return code;
}

MgbCode Reporter::reject(size_t parameter, const char *format, ...) const {
  char reason[MGB_MESSAGE_BYTES];
  va_list values;
  va_start(values, format);
  std::vsnprintf(reason, sizeof reason, format, values);
  va_end(values);
  return fail(MGB_INVALID_ARGUMENT, "%s %s", getName(parameter).text, reason);
}

Reporter::Name Reporter::getName(size_t parameter) const {
  bool isResult = parameter >= function.numArguments;
  Name name;
  std::snprintf(name.text, sizeof name.text, "%s %zu",
                isResult ? "result" : "argument",
                isResult ? parameter - function.numArguments : parameter);
  return name;
}

const char *mgbGetTypeName(DLDataType type) {
  static constexpr struct {
    uint8_t code;
    uint8_t bits;
    const char *name;
  } types[] = {
      {kDLFloat, 16, "f16"},   {kDLFloat, 32, "f32"},  {kDLFloat, 64, "f64"},
      {kDLBfloat, 16, "bf16"}, {MGB_DL_BOOL, 8, "i1"}, {kDLInt, 8, "i8"},
      {kDLInt, 16, "i16"},     {kDLInt, 32, "i32"},    {kDLInt, 64, "i64"},
      {kDLUInt, 8, "ui8"},     {kDLUInt, 16, "ui16"},  {kDLUInt, 32, "ui32"},
      {kDLUInt, 64, "ui64"},
  };
  for (auto [code, bits, name] : types)
    if (type.code == code && type.bits == bits && type.lanes == 1)
      return name;
  return nullptr;
}
