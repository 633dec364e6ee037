//===- Fuzzer.h - What libFuzzer calls and offers ---------------*- C++ -*-===//

#ifndef MGB_TEST_FUZZ_FUZZER_H
#define MGB_TEST_FUZZ_FUZZER_H

#include <cstdio>
#include <cstdlib>

// Bytes are `char` here, which C linkage allows.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int LLVMFuzzerTestOneInput(const char *data, size_t size);
size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t maxSize,
                               unsigned seed);
size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);
}
// NOLINTEND(readability-identifier-naming)

/// Unless `holds`, stops so that libFuzzer keeps the input.
inline void require(bool holds, const char *property) {
  if (holds)
    return;
  std::fprintf(stderr, "violated: %s\n", property);
  std::abort();
}

#endif // MGB_TEST_FUZZ_FUZZER_H
