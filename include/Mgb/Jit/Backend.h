//===- Backend.h - The compilers that the JIT can use -----------*- C++ -*-===//

#ifndef MGB_JIT_BACKEND_H
#define MGB_JIT_BACKEND_H

#include "Mgb/Jit/Device.h"
#include "Mgb/Jit/Executable.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Transforms/FusionLimits.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mgb {

/// The forms that a function takes, in order. The first two precede backends.
enum class Stage : uint8_t {
  Operators,
  Fused,
  Scheduled,
  Loops,
  LLVMDialect,
  LLVMIR,
  Assembly,
  Object,
};

/// Turns fusions into code for some kinds of device. Many threads may use a
/// backend at once.
class Backend {
public:
  struct Properties {
    std::string name;
    /// "cpu", or the names of drivers. None stands for all.
    SmallVector<std::string, 1> devices;
    FusionLimits limits;
  };

  explicit Backend(Properties properties) : properties(std::move(properties)) {}
  virtual ~Backend() = default;

  const Properties &getProperties() const { return properties; }

  /// All that the code depends on besides the function, the options, the
  /// device and the build of mgb. It is part of each cache key, so it must be
  /// quick. The default is this machine's processor.
  virtual std::string getFingerprint() const;

  /// Takes `module` from `Stage::Fused` to a later stage, and returns its text
  /// or bytes. Failures are reported as diagnostics.
  virtual FailureOr<std::string> lower(ModuleOp module,
                                       const CpuOptions &options,
                                       const Device &device,
                                       Stage stage) const = 0;

  /// Loads what `lower` gave for `Stage::Object`, maybe in another process.
  /// The default links an object file.
  virtual llvm::Expected<Executable> load(StringRef object,
                                          StringRef functionName) const;

private:
  Properties properties;
};

/// The backends named MLIR and NVRTC, which are always registered.
std::unique_ptr<Backend> createMlirBackend();
std::unique_ptr<Backend> createNvrtcBackend();
/// The one named HALIDE, which only a build with `MGB_ENABLE_HALIDE` has.
std::unique_ptr<Backend> createHalideBackend();

/// Adds a backend for the life of the process. Its name must be new.
llvm::Error registerBackend(std::unique_ptr<Backend> backend);

/// The backend called `name`, in any case. An empty name stands for
/// `MGB_JIT_BACKEND`, or else for MLIR.
llvm::Expected<const Backend &> lookupBackend(StringRef device,
                                              StringRef name = "");

} // namespace mlir::mgb

#endif // MGB_JIT_BACKEND_H
