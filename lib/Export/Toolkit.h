//===- Toolkit.h - What GPU vendors' installations supply -------*- C++ -*-===//

#ifndef MGB_LIB_EXPORT_TOOLKIT_H
#define MGB_LIB_EXPORT_TOOLKIT_H

#include "Mgb/Dialect/Attributes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

/// CUDA or ROCm, whichever `device` needs. Nothing is looked for until used.
class Toolkit {
public:
  Toolkit(TargetAttr device, StringRef path);

  /// Defines the functions of libdevice or OCML that `module` calls.
  llvm::Error linkMaths(llvm::Module &module) const;

  /// Makes a cubin of PTX, or a code object of an AMD object file.
  llvm::Expected<std::string> finish(StringRef input) const;

private:
  llvm::Expected<std::string> findLibrary() const;
  llvm::Expected<std::string> findProgram(StringRef name,
                                          StringRef folder) const;
  llvm::Error reportMissing(StringRef what) const;
  void configureOcml(llvm::Module &module) const;

  TargetAttr device;
  bool isCuda;
  std::string root;
};

} // namespace mlir::mgb

#endif // MGB_LIB_EXPORT_TOOLKIT_H
