//===- Nvrtc.h - NVIDIA's compiler, loaded at run time ----------*- C++ -*-===//

#ifndef MGB_LIB_JIT_NVRTC_H
#define MGB_LIB_JIT_NVRTC_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::mgb {

enum class NvrtcOutput : uint8_t { Ptx, Cubin };

/// Compiles CUDA C++ for a chip such as sm_90. The library is the one under
/// `toolkit` or `$CUDA_HOME`, or with neither, any that can be found.
llvm::Expected<std::string> compileWithNvrtc(const std::string &source,
                                             StringRef chip, NvrtcOutput output,
                                             StringRef toolkit);

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_NVRTC_H
