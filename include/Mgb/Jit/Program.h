//===- Program.h - A parsed function, ready to compile ----------*- C++ -*-===//

#ifndef MGB_JIT_PROGRAM_H
#define MGB_JIT_PROGRAM_H

#include "Mgb/Jit/Backend.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::mgb {

class ContextLease;

/// An error whose message is diagnostics, printed with their source lines.
class DiagnosticError
    : public llvm::ErrorInfo<DiagnosticError, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID; // NOLINT(readability-identifier-naming): LLVM requires it.
};

class OutOfMemoryError
    : public llvm::ErrorInfo<OutOfMemoryError, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID; // NOLINT(readability-identifier-naming): LLVM requires it.
};

/// How to compile a function.
struct Request {
  const Backend &backend;
  CpuOptions options;
  /// None, or a tensor for each argument to specialise on.
  ArrayRef<DLTensor> examples;
  Device device;
};

/// One function of a source file, with its calls inlined. One thread at a time
/// may use a program, but its executables do not depend on it.
class Program {
public:
  /// `source` has passed `prepareSource`. `functionName` may be empty if it has
  /// just one public function.
  static llvm::Expected<std::unique_ptr<Program>>
  parse(std::unique_ptr<llvm::MemoryBuffer> source, StringRef functionName);
  /// Takes a copy of `source`, which is text or bytecode from a user.
  static llvm::Expected<std::unique_ptr<Program>> parse(StringRef source,
                                                        StringRef functionName);

  ~Program();

  func::FuncOp getFunction() const { return function; }

  /// The function's text or bytes at `stage`.
  llvm::Expected<std::string> lower(const Request &request, Stage stage);

  /// Gives what the backend loads. Every stage is kept in a file on the way, if
  /// `MGB_JIT_KEEP_INTERM` says so.
  llvm::Expected<std::string> compile(const Request &request);

  /// Calls `use` on a copy of the function that has reached `stage`, which is
  /// `Stage::Operators` or `Stage::Fused`.
  llvm::Error withCopyAt(const Request &request, Stage stage,
                         function_ref<LogicalResult(func::FuncOp)> use);

  /// Calls `transform` on a copy of the function in a module of its own. If
  /// that fails, returns what it reported.
  llvm::Error withCopy(function_ref<LogicalResult(func::FuncOp)> transform);

private:
  explicit Program(StringRef source);

  llvm::Error selectFunction(StringRef name);
  llvm::Error takeDiagnostics();

  std::unique_ptr<ContextLease> context;
  llvm::SourceMgr sourceMgr;
  std::string diagnostics;
  llvm::raw_string_ostream diagnosticStream;
  SourceMgrDiagnosticHandler handler;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
};

} // namespace mlir::mgb

#endif // MGB_JIT_PROGRAM_H
