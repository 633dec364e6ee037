//===- Compatibility.cpp - Whether exported code can run here -------------===//

#include "Compatibility.h"

#include "Mgb/Runtime/CpuFeatures.h"

#include <string>

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

using namespace mlir::mgb;
using namespace mlir::mgb::runtime;

#ifdef __x86_64__
using x86::kFeatures;

static uint32_t getSavedState() {
  uint32_t eax, ebx, ecx, edx;
  __cpuid(1, eax, ebx, ecx, edx);
  if (!(ecx & bit_OSXSAVE))
    return 0;
  asm volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  return eax;
}

static bool isPresent(const x86::Feature &feature) {
  static const uint32_t saved = getSavedState();
  uint32_t words[4];
  return (saved & feature.state) == feature.state &&
         __get_cpuid_count(feature.leaf, feature.subleaf, &words[0], &words[1],
                           &words[2], &words[3]) &&
         (words[feature.reg] & feature.mask);
}
#else
using aarch64::kFeatures;

static bool isPresent(const aarch64::Feature &feature) {
  uint64_t word = getauxval(feature.bit < 64 ? AT_HWCAP : AT_HWCAP2);
  return (word >> (feature.bit % 64)) & 1;
}
#endif

static_assert(std::size(kFeatures) <= 64);

[[gnu::cold]] static uint64_t detectFeatures() {
  uint64_t present = 0;
  for (size_t i = 0; i < std::size(kFeatures); ++i)
    present |= uint64_t{isPresent(kFeatures[i])} << i;
  return present;
}

[[gnu::cold]] static MgbCode reportMissing(uint64_t missing,
                                           const Reporter &reporter) {
  std::string names;
  for (size_t i = 0; i < std::size(kFeatures); ++i)
    if ((missing >> i) & 1)
      names.append(names.empty() ? "" : ", ").append(kFeatures[i].name);
  if (names.empty())
    return reporter.fail(MGB_INCOMPATIBLE_ABI,
                         "needs CPU features that only a later runtime knows");
  return reporter.fail(MGB_UNSUPPORTED_CPU,
                       "was compiled for %s, which this CPU lacks",
                       names.c_str());
}

MgbCode runtime::checkCompatibility(const MgbFunction &function,
                                    const Reporter &reporter) {
  if (function.abiVersion == 0 || function.abiVersion > MGB_ABI_VERSION)
    return reporter.fail(
        MGB_INCOMPATIBLE_ABI,
        "was compiled for ABI version %u, but the runtime has version %d",
        function.abiVersion, MGB_ABI_VERSION);
  static const uint64_t present = detectFeatures();
  uint64_t missing = function.cpuFeatures & ~present;
  return missing ? reportMissing(missing, reporter) : MGB_OK;
}
