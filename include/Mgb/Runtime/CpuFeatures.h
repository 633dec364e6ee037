//===- CpuFeatures.h - The bits of MgbFunction.cpuFeatures ------*- C++ -*-===//
//
// The features whose instructions LLVM can select for mgb's code. Others, such
// as SGX, are left out, since virtual machines often hide them. A feature's
// position is its bit in exported objects, so the tables only grow at the end.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_RUNTIME_CPUFEATURES_H
#define MGB_RUNTIME_CPUFEATURES_H

#include <cstdint>

namespace mlir::mgb::runtime {

namespace x86 {

enum Register : uint8_t { Eax, Ebx, Ecx, Edx };

/// The registers that the operating system must save, as bits of XCR0.
enum State : uint32_t { Ymm = 0x6, Zmm = 0xE6, Apx = 1 << 19 };

/// A CPU has the feature if CPUID sets any bit of the mask.
struct Feature {
  const char *name;
  uint32_t leaf;
  uint32_t subleaf;
  Register reg;
  uint32_t mask;
  State state = {};
};

inline constexpr uint32_t kExtendedLeaf = 0x80000001;

inline constexpr Feature kFeatures[] = {
    {"sse3", 1, 0, Ecx, 1U << 0},
    {"ssse3", 1, 0, Ecx, 1U << 9},
    {"sse4.1", 1, 0, Ecx, 1U << 19},
    {"sse4.2", 1, 0, Ecx, 1U << 20},
    {"cx16", 1, 0, Ecx, 1U << 13},
    {"popcnt", 1, 0, Ecx, 1U << 23},
    {"sahf", kExtendedLeaf, 0, Ecx, 1U << 0},
    {"avx", 1, 0, Ecx, 1U << 28, Ymm},
    {"avx2", 7, 0, Ebx, 1U << 5, Ymm},
    {"fma", 1, 0, Ecx, 1U << 12, Ymm},
    {"f16c", 1, 0, Ecx, 1U << 29, Ymm},
    {"bmi", 7, 0, Ebx, 1U << 3},
    {"bmi2", 7, 0, Ebx, 1U << 8},
    {"lzcnt", kExtendedLeaf, 0, Ecx, 1U << 5},
    {"movbe", 1, 0, Ecx, 1U << 22},
    {"avx512f", 7, 0, Ebx, 1U << 16, Zmm},
    {"avx512bw", 7, 0, Ebx, 1U << 30, Zmm},
    {"avx512cd", 7, 0, Ebx, 1U << 28, Zmm},
    {"avx512dq", 7, 0, Ebx, 1U << 17, Zmm},
    {"avx512vl", 7, 0, Ebx, 1U << 31, Zmm},
    {"avx512bf16", 7, 1, Eax, 1U << 5, Zmm},
    {"avx512bitalg", 7, 0, Ecx, 1U << 12, Zmm},
    {"avx512fp16", 7, 0, Edx, 1U << 23, Zmm},
    {"avx512ifma", 7, 0, Ebx, 1U << 21, Zmm},
    {"avx512vbmi", 7, 0, Ecx, 1U << 1, Zmm},
    {"avx512vbmi2", 7, 0, Ecx, 1U << 6, Zmm},
    {"avx512vnni", 7, 0, Ecx, 1U << 11, Zmm},
    {"avx512vpopcntdq", 7, 0, Ecx, 1U << 14, Zmm},
    {"avx10.2", 0x24, 0, Ebx, 0xFE, Zmm},
    {"avxifma", 7, 1, Eax, 1U << 23, Ymm},
    {"avxneconvert", 7, 1, Edx, 1U << 5, Ymm},
    {"avxvnni", 7, 1, Eax, 1U << 4, Ymm},
    {"avxvnniint8", 7, 1, Edx, 1U << 4, Ymm},
    {"avxvnniint16", 7, 1, Edx, 1U << 10, Ymm},
    {"egpr", 7, 1, Edx, 1U << 21, Apx},
    {"gfni", 7, 0, Ecx, 1U << 8},
    {"sse4a", kExtendedLeaf, 0, Ecx, 1U << 6},
    {"fma4", kExtendedLeaf, 0, Ecx, 1U << 16, Ymm},
    {"tbm", kExtendedLeaf, 0, Ecx, 1U << 21},
    {"xop", kExtendedLeaf, 0, Ecx, 1U << 11, Ymm},
};

} // namespace x86

namespace aarch64 {

/// Bits 0 to 63 are those of Linux's `AT_HWCAP`, and the rest of `AT_HWCAP2`.
struct Feature {
  const char *name;
  unsigned bit;
};

inline constexpr Feature kFeatures[] = {
    {"lse", 8},        {"fullfp16", 10},  {"rdm", 12},
    {"complxnum", 14}, {"rcpc", 15},      {"sha3", 17},
    {"dotprod", 20},   {"sve", 22},       {"fp16fml", 23},
    {"sve2", 64 + 1},  {"i8mm", 64 + 13}, {"fptoint", 64 + 8},
    {"bf16", 64 + 14}, {"cssc", 64 + 34}, {"sve2p1", 64 + 36},
    {"mops", 64 + 43},
};

} // namespace aarch64

} // namespace mlir::mgb::runtime

#endif // MGB_RUNTIME_CPUFEATURES_H
