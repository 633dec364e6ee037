//===- Tool.h - How a command-line tool fails -------------------*- C++ -*-===//

#ifndef MGB_SUPPORT_TOOL_H
#define MGB_SUPPORT_TOOL_H

#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"

namespace mlir::mgb {

/// Lives for the whole of `main`. Where LLVM would abort, as when memory runs
/// out, the tool prints one message, removes its unfinished files and exits.
class Tool {
public:
  Tool(const char *name, int &argc, char **&argv);

  /// Prints `error`, if there is one, and returns the exit status.
  int finish(llvm::Error error) const;

private:
  llvm::InitLLVM init;
  const char *name;
};

} // namespace mlir::mgb

#endif // MGB_SUPPORT_TOOL_H
