//===- Source.h - Reading IR from users -------------------------*- C++ -*-===//

#ifndef MGB_DIALECT_SOURCE_H
#define MGB_DIALECT_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::mgb {

/// The most ops that a function may have.
inline constexpr int64_t kMaxOps = 1'000'000;

/// Reads the file at `path` ("-" is standard input) through `prepareSource`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> loadSource(StringRef path);

/// Takes a copy of `source` through `prepareSource`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
copySource(StringRef source);

/// Refuses text that is past a limit on size or nesting,
/// and drops a byte-order mark. Bytecode passes through.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
prepareSource(std::unique_ptr<llvm::MemoryBuffer> buffer);

/// Adds `buffer`, which has passed `prepareSource`, to `sourceMgr` and parses
/// it. Errors go to the context's handlers, and give null.
OwningOpRef<ModuleOp> parseSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
                                  llvm::SourceMgr &sourceMgr,
                                  MLIRContext *context);

} // namespace mlir::mgb

#endif // MGB_DIALECT_SOURCE_H
