//===- Executable.h - A function loaded into this process -------*- C++ -*-===//

#ifndef MGB_JIT_EXECUTABLE_H
#define MGB_JIT_EXECUTABLE_H

#include "Mgb/Runtime/Function.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// Shares ownership of a function's code. Many threads may call it at once.
class Executable {
public:
  /// `function` keeps alive all that it points to.
  explicit Executable(std::shared_ptr<const MgbFunction> function)
      : function(std::move(function)) {}

  const MgbFunction &getFunction() const { return *function; }

  MgbCode inferShapes(MgbCall &call, MgbStatus *status) const {
    return mgbInferShapes(&call, status, function.get());
  }

  MgbCode run(const MgbContext *context, const MgbCall &call,
              MgbStatus *status) const {
    return mgbRun(context, &call, status, function.get());
  }

private:
  std::shared_ptr<const MgbFunction> function;
};

} // namespace mlir::mgb

#endif // MGB_JIT_EXECUTABLE_H
