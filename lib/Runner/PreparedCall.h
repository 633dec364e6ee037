//===- PreparedCall.h - A call with all of its memory -----------*- C++ -*-===//

#ifndef MGB_LIB_RUNNER_PREPAREDCALL_H
#define MGB_LIB_RUNNER_PREPAREDCALL_H

#include "DeviceMemory.h"
#include "Mgb/Jit/Executable.h"

namespace mlir::mgb {

/// An executable with its own arguments, results and workspace.
class PreparedCall {
public:
  /// Copies the arguments, and allocates what the function's companion asks
  /// for.
  static llvm::Expected<PreparedCall> create(Executable executable,
                                             const Device &device,
                                             ArrayRef<Array> arguments);

  llvm::Error run();

  /// Later calls work on copies in the device's memory, so that `measure` does
  /// not count the way there and back. The outputs no longer change.
  llvm::Error moveTo(const Device &device);

  /// The median seconds of a call. It must have run, and the outputs change.
  llvm::Expected<double> measure();

  struct Output {
    std::string name;
    const Array *array;
  };

  /// The results, then the buffers that are assigned to.
  std::vector<Output> getOutputs() const;

  size_t getNumKernels() const { return executable.getFunction().numKernels; }
  size_t getWorkspaceBytes() const { return call.workspaceBytes; }

private:
  explicit PreparedCall(Executable executable)
      : executable(std::move(executable)) {}

  llvm::Error append(llvm::Expected<Array> array);
  llvm::Error allocateResultsAndWorkspace();

  Executable executable;
  /// The arguments, the results and the workspace.
  std::vector<Array> arrays;
  std::vector<DLTensor> tensors;
  MgbCall call = {};
  MgbContext context = {};
  std::unique_ptr<DeviceMemory> deviceMemory;
};

} // namespace mlir::mgb

#endif // MGB_LIB_RUNNER_PREPAREDCALL_H
