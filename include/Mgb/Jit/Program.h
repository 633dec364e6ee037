//===- Program.h - A parsed function, ready to compile ----------*- C++ -*-===//

#ifndef MGB_JIT_PROGRAM_H
#define MGB_JIT_PROGRAM_H

#include "Mgb/Jit/Executable.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::mgb {

/// An error whose message is diagnostics, printed with their source lines.
class DiagnosticError
    : public llvm::ErrorInfo<DiagnosticError, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID;
};

/// One function of a source file, with its calls inlined. One thread at a time
/// may use a program, but its executables do not depend on it.
class Program {
public:
  /// `source` has passed `prepareSource`. `functionName` may be empty if it has
  /// just one public function.
  static llvm::Expected<std::unique_ptr<Program>>
  parse(std::unique_ptr<llvm::MemoryBuffer> source, StringRef functionName);

  func::FuncOp getFunction() const { return function; }

  /// Compiles for this machine, specialised on `examples` if there are any.
  llvm::Expected<Executable> compile(const CpuOptions &options,
                                     ArrayRef<DLTensor> examples = {});

  /// Calls `transform` on a copy of the function in a module of its own. If
  /// that fails, returns what it reported.
  llvm::Error withCopy(function_ref<LogicalResult(func::FuncOp)> transform);

private:
  explicit Program(const DialectRegistry &registry);

  llvm::Error selectFunction(StringRef name);
  llvm::Error takeDiagnostics();

  MLIRContext context;
  llvm::SourceMgr sourceMgr;
  std::string diagnostics;
  llvm::raw_string_ostream diagnosticStream;
  SourceMgrDiagnosticHandler handler;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
};

} // namespace mlir::mgb

#endif // MGB_JIT_PROGRAM_H
