//===- Jit.cpp - C API that compiles and runs a function ------------------===//

#include "Mgb/CAPI/Jit.h"

#include "Mgb/Dialect/Source.h"
#include "Mgb/Jit/Program.h"

#include <cstdio>

using namespace mlir;
using namespace mlir::mgb;

struct MgbExecutable : Executable {};

static llvm::Expected<Executable> compile(StringRef text,
                                          const MgbCompileOptions &options) {
  auto source =
      prepareSource(llvm::MemoryBuffer::getMemBufferCopy(text, "<source>"));
  if (!source)
    return source.takeError();
  auto program = Program::parse(std::move(*source), options.function);
  if (!program)
    return program.takeError();
  return (*program)->compile(
      {.target = StringRef(options.target).str(),
       .fuse = options.path != MGB_PATH_UNFUSED_AFFINE,
       .vectorize = options.path == MGB_PATH_FUSED_VECTOR},
      {options.examples, options.numExamples});
}

MgbCode mgbCompile(const char *source, size_t sourceBytes,
                   const MgbCompileOptions *options, MgbExecutable **executable,
                   MgbStatus *status) {
  *executable = nullptr;
  llvm::Expected<Executable> compiled =
      compile({source, sourceBytes}, options ? *options : MgbCompileOptions{});
  if (compiled) {
    *executable = new MgbExecutable{std::move(*compiled)};
    return MGB_OK;
  }
  std::string message = toString(compiled.takeError());
  if (status)
    std::snprintf(status->message, MGB_MESSAGE_BYTES, "%s", message.c_str());
  return MGB_COMPILE_ERROR;
}

void mgbExecutableDestroy(MgbExecutable *executable) { delete executable; }

const MgbFunction *mgbExecutableGetFunction(const MgbExecutable *executable) {
  return &executable->getFunction();
}

size_t mgbExecutableGetNumKernels(const MgbExecutable *executable) {
  return executable->getFunction().numKernels;
}

MgbCode mgbExecutableInferShapes(const MgbExecutable *executable, MgbCall *call,
                                 MgbStatus *status) {
  return executable->inferShapes(*call, status);
}

MgbCode mgbExecutableRun(const MgbExecutable *executable,
                         const MgbContext *context, const MgbCall *call,
                         MgbStatus *status) {
  return executable->run(context, *call, status);
}
