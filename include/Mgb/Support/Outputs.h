//===- Outputs.h - Writing several files, or none ---------------*- C++ -*-===//

#ifndef MGB_SUPPORT_OUTPUTS_H
#define MGB_SUPPORT_OUTPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace mlir::mgb {

struct OutputFile {
  /// "-" is standard output.
  std::string path;
  std::function<void(llvm::raw_ostream &)> write;
};

/// No file changes until all have been written. Links, pipes and devices are
/// written through. `llvm::writeToOutput` would replace them, and on a full
/// disk it keeps the part that it wrote.
llvm::Error writeOutputs(llvm::ArrayRef<OutputFile> files);

llvm::Error writeOutput(llvm::StringRef path, llvm::StringRef contents);

} // namespace mlir::mgb

#endif // MGB_SUPPORT_OUTPUTS_H
