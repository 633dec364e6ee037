//===- Status.h - Reporting why a call failed -------------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_STATUS_H
#define MGB_LIB_RUNTIME_STATUS_H

#include "Mgb/Runtime/Function.h"

namespace mlir::mgb::runtime {

/// Sets the message, unless `status` is null, and returns `code`.
[[gnu::cold, gnu::format(printf, 3, 4)]] MgbCode
fail(MgbStatus *status, MgbCode code, const char *format, ...);

/// Writes messages that start by naming the function that was called.
class Reporter {
public:
  Reporter(const MgbFunction &function, MgbStatus *status)
      : function(function), status(status) {}

  /// Reports "@f: <message>" and returns `code`.
  [[gnu::cold, gnu::format(printf, 3, 4)]] MgbCode
  fail(MgbCode code, const char *format, ...) const;

  /// Reports "@f: argument 2 <message>" as an invalid argument.
  [[gnu::cold, gnu::format(printf, 3, 4)]] MgbCode
  reject(size_t parameter, const char *format, ...) const;

  struct Name {
    char text[32];
  };

  /// "argument 2" or "result 0".
  Name getName(size_t parameter) const;

private:
  const MgbFunction &function;
  MgbStatus *status;
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_STATUS_H
