//===- Compiler.h - Bindings of the JIT -------------------------*- C++ -*-===//

#ifndef MGB_PYTHON_COMPILER_H
#define MGB_PYTHON_COMPILER_H

#include "Arrays.h"
#include "Mgb/CAPI/Jit.h"

#include <nanobind/stl/string.h>

#include <memory>

namespace mlir::mgb::python {

/// Throws the Python exception that suits `code`, unless that is `MGB_OK`.
void checkStatus(MgbCode code, const MgbStatus &status);

/// Within a `catch`, makes its exception Python's current error.
void restoreException() noexcept;

/// An `MgbTextCallback` whose `user` is a `std::string`.
void assignText(void *user, const char *text, size_t bytes);

nb::tuple makeTuple(std::span<const int64_t> integers);

/// What a call with some arguments must allocate.
struct Allocations {
  std::vector<Tensor> results;
  size_t workspaceBytes = 0;
};

class Executable {
public:
  Executable() = default;
  explicit Executable(MgbExecutable *executable)
      : executable(executable, mgbExecutableDestroy) {}

  const MgbExecutable *get() const { return executable.get(); }

  /// Throws a `ValueError` if the arguments do not fit the function.
  Allocations inferShapes(const std::vector<Tensor> &arguments) const;

private:
  std::shared_ptr<MgbExecutable> executable;
};

/// An executable, with the checks on its tensors' types and layouts done.
class PreparedCall {
public:
  PreparedCall() = default;

  /// Each run's results must be new memory. Throws a `ValueError` if the
  /// tensors do not fit the function.
  PreparedCall(Executable executable, const std::vector<Tensor> &arguments,
               const std::vector<Tensor> &results, uint32_t flags);

  const MgbFunction &getFunction() const {
    return *mgbExecutableGetFunction(executable.get());
  }

  MgbCode run(const MgbContext *context, const MgbAddresses &addresses,
              MgbStatus &status) const {
    return mgbExecutableRunPrepared(executable.get(), context, prepared.get(),
                                    &addresses, &status);
  }

private:
  Executable executable;
  std::shared_ptr<MgbPreparedCall> prepared;
};

} // namespace mlir::mgb::python

#endif // MGB_PYTHON_COMPILER_H
