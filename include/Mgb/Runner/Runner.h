//===- Runner.h - Running a function on files -------------------*- C++ -*-===//

#ifndef MGB_RUNNER_RUNNER_H
#define MGB_RUNNER_RUNNER_H

#include "Mgb/Pipelines/CpuPipeline.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// The options of `mgb-run`: see docs/tools.md.
struct RunOptions {
  std::string path;
  std::string function;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string device = "cpu";
  CpuOptions cpu;
  bool check = false;
  bool benchmark = false;
  unsigned seed = 0;
  unsigned dynamicExtent = 64;
};

/// Does all that `mgb-run` does. Output files change only if it succeeds.
llvm::Error runFile(const RunOptions &options, raw_ostream &report);

} // namespace mlir::mgb

#endif // MGB_RUNNER_RUNNER_H
