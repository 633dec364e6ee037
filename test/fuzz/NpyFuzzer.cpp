//===- NpyFuzzer.cpp - .npy files -----------------------------------------===//

#include "Fuzzer.h"
#include "Runner/Npy.h"

using namespace mlir;
using namespace mlir::mgb;

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::optional<Array> array = llvm::expectedToOptional(parseNpy({data, size}));
  if (!array)
    return 0;
  require(StringRef(summarize(*array)).starts_with(array->formatType()),
          "an array that was read can be described");

  std::string written;
  llvm::raw_string_ostream stream(written);
  writeNpy(*array, stream);
  std::optional<Array> again = llvm::expectedToOptional(parseNpy(written));
  require(again && again->formatType() == array->formatType() &&
              again->getOrder() == array->getOrder() &&
              again->getBytes() == array->getBytes(),
          "what is written reads back the same");
  return 0;
}
