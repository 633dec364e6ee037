//===- Callers.cpp - Times calls as a C program makes them ----------------===//

#include "Mgb/CAPI/Jit.h"
#include "Timing.h"

#include <algorithm>
#include <cstring>

using namespace mlir::mgb::bench;

/// Times `source` through the C API, and `exported`, into two `microseconds`.
/// Both take `tensors`: the arguments, and then a result for each of the two.
extern "C" MgbCode mgbTimeCallers(const char *source, MgbEntry *exported,
                                  DLTensor *const *tensors, size_t numArguments,
                                  double *microseconds, MgbStatus *status) {
  std::vector<DLTensor> arguments;
  for (DLTensor *tensor : std::span(tensors, numArguments))
    arguments.push_back(*tensor);
  auto getCall = [&](size_t result) {
    return MgbCall{arguments.data(), numArguments,
                   tensors[numArguments + result], 1};
  };
  MgbCall compiledCall = getCall(0);
  MgbCall exportedCall = getCall(1);

  MgbExecutable *compiled = nullptr;
  MgbCode code =
      mgbCompile(source, std::strlen(source), nullptr, &compiled, status);
  Contender contenders[] = {[&] {
                              if (code == MGB_OK)
                                code = mgbExecutableRun(compiled, nullptr,
                                                        &compiledCall, status);
                            },
                            [&] {
                              if (code == MGB_OK)
                                code = exported(nullptr, &exportedCall, status);
                            }};
  std::ranges::copy(timeSideBySide(contenders), microseconds);
  mgbExecutableDestroy(compiled);
  return code;
}
