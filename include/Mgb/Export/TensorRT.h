//===- TensorRT.h - From functions to a project of plugins ------*- C++ -*-===//
//
// See docs/tensorrt.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_EXPORT_TENSORRT_H
#define MGB_EXPORT_TENSORRT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::mgb {

struct TensorRTOptions {
  /// Reads a JSON object. Its relative paths start at the file's folder.
  static llvm::Expected<TensorRTOptions> load(StringRef path);

  llvm::json::Object toJSON() const;

  std::string projectName = "mgb_plugins";
  std::string pluginVersion = "1";
  std::string pluginNamespace;
  std::string tensorrtRoot;
  std::string mgbRoot;
  std::string installDir;
  std::vector<std::string> includes;
  std::vector<std::string> libs;
  std::vector<std::string> flags;
};

/// Compiles `module`, and writes a CMake project into `folder`. Reports an
/// error if TensorRT cannot take a function, and then writes nothing.
LogicalResult exportToTensorRT(ModuleOp module, const TensorRTOptions &options,
                               StringRef folder);

} // namespace mlir::mgb

#endif // MGB_EXPORT_TENSORRT_H
