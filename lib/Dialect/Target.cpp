//===- Target.cpp - The machine that code is made for ---------------------===//

#include "Mgb/Dialect/Target.h"

#include "Mgb/Dialect/Dialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::mgb;

/// The smallest second-level cache on the machines that we target.
static constexpr unsigned kDefaultCacheBytes = 256 << 10;

static LogicalResult verifyGpu(function_ref<InFlightDiagnostic()> emitError,
                               const llvm::Triple &triple, unsigned vectorBits,
                               unsigned sharedBytes, unsigned warpSize,
                               unsigned maxThreads) {
  constexpr unsigned kMinSharedBytes = 16 << 10;
  if (!llvm::isPowerOf2_32(warpSize) || warpSize < 4 || warpSize > 64 ||
      (triple.isNVPTX() && warpSize != 32) ||
      (triple.isAMDGCN() && warpSize < 32))
    return emitError() << "cannot have a warp_size of " << warpSize << " on "
                       << triple.str();
  if (!llvm::isPowerOf2_32(maxThreads) || maxThreads < warpSize ||
      maxThreads > 1024)
    return emitError() << "requires max_threads to be a power of 2 from the "
                          "warp_size to 1024, but has "
                       << maxThreads;
  if (vectorBits != 128 || sharedBytes < kMinSharedBytes)
    return emitError() << "requires a GPU to have vector_bits of 128, and "
                          "cache_bytes of at least "
                       << kMinSharedBytes;
  return success();
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef tripleName, StringRef, StringRef,
                                 unsigned vectorBits, unsigned cacheBytes,
                                 unsigned warpSize, unsigned maxThreads, bool) {
  llvm::Triple triple(tripleName);
  if (triple.isNVPTX() || triple.isAMDGCN() || triple.isSPIRV())
    return verifyGpu(emitError, triple, vectorBits, cacheBytes, warpSize,
                     maxThreads);
  if (warpSize != 0)
    return emitError() << "has a warp_size, but " << tripleName
                       << " is not a GPU";
  if (!llvm::is_contained({128U, 256U, 512U}, vectorBits))
    return emitError() << "requires vector_bits of 128, 256 or 512, but has "
                       << vectorBits;
  return success();
}

bool TargetAttr::hasFeature(StringRef name) const {
  return llvm::any_of(llvm::split(getFeatures(), ','), [&](StringRef feature) {
    return feature.consume_front("+") && feature == name;
  });
}

static std::string joinFeatures(const llvm::StringMap<bool> &features) {
  auto list = llvm::map_to_vector(features, [](const auto &feature) {
    return ((feature.getValue() ? "+" : "-") + feature.getKey()).str();
  });
  llvm::sort(list);
  return llvm::join(list, ",");
}

static TargetAttr makeTarget(MLIRContext *context, StringRef triple,
                             StringRef cpu,
                             const llvm::StringMap<bool> &features,
                             unsigned cacheBytes = kDefaultCacheBytes) {
  context->loadDialect<MgbDialect>();
  unsigned vectorBits = features.lookup("avx512vl") ? 512
                        : features.lookup("avx2")   ? 256
                                                    : 128;
  return TargetAttr::get(context, triple, cpu, joinFeatures(features),
                         vectorBits, cacheBytes, /*warp_size=*/0,
                         /*max_threads=*/0, /*grid_barrier=*/false);
}

namespace {
struct Host {
  std::string triple = llvm::sys::getProcessTriple();
  std::string cpu = llvm::sys::getHostCPUName().str();
  llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  unsigned cacheBytes =
      std::max<long>(sysconf(_SC_LEVEL2_CACHE_SIZE), kDefaultCacheBytes);
};
} // namespace

static const Host &getHost() {
  // Each query traps to the hypervisor in a virtual machine, so ask once.
  static const Host host;
  return host;
}

static TargetAttr getHostTarget(MLIRContext *context) {
  const auto &[triple, cpu, features, cacheBytes] = getHost();
  return makeTarget(context, triple, cpu, features, cacheBytes);
}

std::string mgb::getHostFingerprint() {
  const auto &[triple, cpu, features, cacheBytes] = getHost();
  return llvm::join_items(' ', triple, cpu, joinFeatures(features),
                          std::to_string(cacheBytes));
}

/// Null if `name` is no GPU's. The limits are those that need no opting in.
static TargetAttr lookupGpu(MLIRContext *context, StringRef name) {
  constexpr std::array kNvidiaChips{
      "sm_70", "sm_72", "sm_75",  "sm_80",  "sm_86",  "sm_87",  "sm_88",
      "sm_89", "sm_90", "sm_100", "sm_103", "sm_110", "sm_120", "sm_121"};
  context->loadDialect<MgbDialect>();
  auto make = [&](StringRef triple, StringRef chip, unsigned sharedKiB,
                  unsigned warpSize, unsigned maxThreads, bool gridBarrier) {
    return TargetAttr::get(context, triple, chip, /*features=*/"",
                           /*vector_bits=*/128, sharedKiB << 10, warpSize,
                           maxThreads, gridBarrier);
  };
  if (llvm::is_contained(kNvidiaChips, name))
    return make("nvptx64-nvidia-cuda", name, 48, 32, 1024, true);
  if (name == "spirv")
    return make("spirv64v1.3-unknown-unknown", "", 32, 32, 256, false);
  llvm::AMDGPU::GPUKind chip = llvm::AMDGPU::parseArchAMDGCN(name);
  if (!name.starts_with("gfx") || llvm::AMDGPU::getIsaVersion(name).Major < 9)
    return {};
  bool isWave32 =
      llvm::AMDGPU::getArchAttrAMDGCN(chip) & llvm::AMDGPU::FEATURE_WAVE32;
  return make("amdgcn-amd-amdhsa", name, 64, isWave32 ? 32 : 64, 1024, true);
}

llvm::Expected<TargetAttr> mgb::lookupTarget(MLIRContext *context,
                                             StringRef name) {
  if (name == "native")
    return getHostTarget(context);
  if (TargetAttr gpu = lookupGpu(context, name))
    return gpu;
  if (name == "aarch64")
    return makeTarget(context, "aarch64-unknown-linux-gnu", "generic",
                      {{"neon", true}});
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None)
    return llvm::createStringError(
        "unknown target '" + name +
        "': expected native, aarch64, an x86-64 processor such as "
        "x86-64-v3 or znver4, or a GPU such as sm_90, gfx942 or spirv");

  SmallVector<StringRef> listed;
  llvm::X86::getFeaturesForCPU(name, listed);
  llvm::StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, /*Enabled=*/true, features);
  }
  return makeTarget(context, "x86_64-unknown-linux-gnu", name, features);
}

TargetAttr mgb::getOrSetTarget(ModuleOp module) {
  auto target = module->getAttrOfType<TargetAttr>(TargetAttr::kAttrName);
  if (!target) {
    target = getHostTarget(module.getContext());
    module->setAttr(TargetAttr::kAttrName, target);
  }
  return target;
}

TargetAttr mgb::getOrSetDevice(ModuleOp module) {
  auto device = module->getAttrOfType<TargetAttr>(TargetAttr::kDeviceAttrName);
  if (!device) {
    device = lookupGpu(module.getContext(), "sm_80");
    module->setAttr(TargetAttr::kDeviceAttrName, device);
  }
  return device;
}
