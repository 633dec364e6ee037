//===- Cache.h - Compiling each function once -------------------*- C++ -*-===//
//
// Two levels: from a source to the expression that it computes, and from an
// expression and what it is specialised on to code. Each is kept in memory and
// on disk, so a source that has been seen before is not even parsed.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_JIT_CACHE_H
#define MGB_JIT_CACHE_H

#include "Mgb/Jit/CacheInfo.h"
#include "Mgb/Jit/Program.h"
#include "Mgb/Runtime/PreparedCall.h"

namespace mlir::mgb {

struct Expression;

/// Shared code, under one source's name and with that source's places.
class CachedFunction {
public:
  CachedFunction(Executable code, std::shared_ptr<const Expression> expression,
                 int32_t device);

  const MgbFunction &getFunction() const { return function; }

  MgbCode inferShapes(MgbCall &call, MgbStatus *status) const {
    return finish(mgbInferShapes(&call, status, &function), status);
  }

  MgbCode run(const MgbContext *context, const MgbCall &call,
              MgbStatus *status) const {
    return finish(
        mgbRun(context ? context : &defaultContext, &call, status, &function),
        status);
  }

  MgbCode run(const MgbContext *context, const MgbPreparedCall &prepared,
              const MgbAddresses &addresses, MgbStatus *status) const {
    return finish(mgbRunPrepared(context ? context : &defaultContext, &prepared,
                                 &addresses, status),
                  status);
  }

private:
  MgbCode finish(MgbCode code, MgbStatus *status) const {
    if (code != MGB_OK && status)
      namePlace(*status);
    return code;
  }
  void namePlace(MgbStatus &status) const;

  MgbFunction function;
  Executable code;
  std::shared_ptr<const Expression> expression;
  MgbContext defaultContext;
};

/// Compiles a function of `source`, unless a cache has its code. The name may
/// be empty, as for `Program::parse`.
llvm::Expected<CachedFunction>
compileCached(StringRef source, StringRef functionName, const Request &request);

MgbCacheInfo getCacheInfo();

void clearMemoryCache();

} // namespace mlir::mgb

#endif // MGB_JIT_CACHE_H
