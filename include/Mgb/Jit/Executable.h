//===- Executable.h - A function loaded into this process -------*- C++ -*-===//

#ifndef MGB_JIT_EXECUTABLE_H
#define MGB_JIT_EXECUTABLE_H

#include "Mgb/Runtime/Function.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::mgb {

/// Owns a function's machine code. Many threads may call it at once.
class Executable {
public:
  /// Links an object made by the CPU pipeline, against the runtime and the
  /// maths libraries.
  static llvm::Expected<Executable>
  load(std::unique_ptr<llvm::MemoryBuffer> object, StringRef functionName);

  const MgbFunction &getFunction() const { return *function; }

  MgbCode inferShapes(MgbCall &call, MgbStatus *status) const {
    return companion(&call, status);
  }

  MgbCode run(const MgbContext *context, const MgbCall &call,
              MgbStatus *status) const {
    return entry(context, &call, status);
  }

private:
  class Linker;

  std::shared_ptr<Linker> linker;
  const MgbFunction *function = nullptr;
  MgbCompanion *companion = nullptr;
  MgbEntry *entry = nullptr;
};

} // namespace mlir::mgb

#endif // MGB_JIT_EXECUTABLE_H
