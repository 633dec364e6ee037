//===- Jit.cpp - C API that compiles and runs a function ------------------===//

#include "Mgb/CAPI/Jit.h"

#include "ForkGuard.h"
#include "Mgb/Jit/Cache.h"
#include "Mgb/Jit/Explain.h"
#include "Status.h"

using namespace mlir;
using namespace mlir::mgb;

struct MgbExecutable : CachedFunction {};

namespace {
struct NoDeviceError : llvm::ErrorInfo<NoDeviceError, llvm::StringError> {
  using ErrorInfo::ErrorInfo;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM requires it.
  static inline char ID;
};
} // namespace

/// Calls `act` with the function's name and the request, while no fork can
/// happen.
template <typename T>
static llvm::Expected<T>
withRequest(const MgbCompileOptions *given,
            function_ref<llvm::Expected<T>(StringRef, const Request &)> act) {
  ForkGuard guard;
  MgbCompileOptions options = given ? *given : MgbCompileOptions{};
  llvm::Expected<Device> device = Device::find(options.device);
  if (!device)
    return llvm::make_error<NoDeviceError>(toString(device.takeError()),
                                           llvm::inconvertibleErrorCode());
  device->toolkit = StringRef(options.toolkit);
  llvm::Expected<const Backend &> backend =
      lookupBackend(device->driver, options.backend);
  if (!backend)
    return backend.takeError();
  return act(options.function,
             {*backend,
              {.target = StringRef(options.target).str(),
               .fuse = options.path != MGB_PATH_UNFUSED_AFFINE,
               .vectorize = options.path == MGB_PATH_FUSED_VECTOR},
              {options.examples, options.numExamples},
              std::move(*device)});
}

static MgbCode fail(llvm::Error error, MgbStatus *status) {
  MgbCode code = error.isA<NoDeviceError>()      ? MGB_NO_DEVICE
                 : error.isA<OutOfMemoryError>() ? MGB_OUT_OF_MEMORY
                                                 : MGB_COMPILE_ERROR;
  return report(code, std::move(error), status);
}

MgbCode mgbCompile(const char *source, size_t sourceBytes,
                   const MgbCompileOptions *options, MgbExecutable **executable,
                   MgbStatus *status) {
  *executable = nullptr;
  auto compiled = withRequest<CachedFunction>(
      options, [&](StringRef name, const Request &request) {
        return compileCached({source, sourceBytes}, name, request);
      });
  if (!compiled)
    return fail(compiled.takeError(), status);
  *executable = new MgbExecutable{std::move(*compiled)};
  return MGB_OK;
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

MgbCode mgbExecutableRunPrepared(const MgbExecutable *executable,
                                 const MgbContext *context,
                                 const MgbPreparedCall *prepared,
                                 const MgbAddresses *addresses,
                                 MgbStatus *status) {
  return executable->run(context, *prepared, *addresses, status);
}

void mgbGetCacheInfo(MgbCacheInfo *info) {
  ForkGuard guard;
  *info = getCacheInfo();
}

void mgbClearCache() {
  ForkGuard guard;
  clearMemoryCache();
}

using Describer = function_ref<llvm::Expected<std::string>(
    std::unique_ptr<Program>, const Request &)>;

/// `receive` runs outside the fork guard, as it may take a lock that a forking
/// thread holds, such as Python's.
static MgbCode sendText(StringRef source, const MgbCompileOptions *options,
                        MgbTextCallback receive, void *user, MgbStatus *status,
                        Describer describe) {
  auto text = withRequest<std::string>(
      options,
      [&](StringRef name,
          const Request &request) -> llvm::Expected<std::string> {
        auto program = Program::parse(source, name);
        if (!program)
          return program.takeError();
        return describe(std::move(*program), request);
      });
  if (!text)
    return fail(text.takeError(), status);
  receive(user, text->c_str(), text->size());
  return MGB_OK;
}

MgbCode mgbPrint(const char *source, size_t sourceBytes,
                 const MgbCompileOptions *options, MgbStage stage,
                 MgbTextCallback receive, void *user, MgbStatus *status) {
  constexpr Stage kStages[] = {Stage::Operators, Stage::Fused, Stage::Loops,
                               Stage::LLVMIR, Stage::Assembly};
  if (size_t(stage) >= std::size(kStages))
    return fail(llvm::createStringError("unknown stage %d", stage), status);
  return sendText(
      {source, sourceBytes}, options, receive, user, status,
      [&](std::unique_ptr<Program> program, const Request &request) {
        return program->lower(request, kStages[stage]);
      });
}

MgbCode mgbExplain(const char *source, size_t sourceBytes,
                   const MgbCompileOptions *options, MgbTextCallback receive,
                   void *user, MgbStatus *status) {
  return sendText({source, sourceBytes}, options, receive, user, status,
                  explain);
}
