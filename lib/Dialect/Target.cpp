//===- Target.cpp - The machine that code is made for ---------------------===//

#include "Mgb/Dialect/Target.h"

#include "Mgb/Dialect/Dialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::mgb;

/// The smallest second-level cache on the machines that we target.
static constexpr unsigned kDefaultCacheBytes = 256 << 10;

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef, StringRef, StringRef,
                                 unsigned vectorBits, unsigned) {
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
                         vectorBits, cacheBytes);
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

llvm::Expected<TargetAttr> mgb::lookupTarget(MLIRContext *context,
                                             StringRef name) {
  if (name == "native")
    return getHostTarget(context);
  if (name == "aarch64")
    return makeTarget(context, "aarch64-unknown-linux-gnu", "generic",
                      {{"neon", true}});
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None)
    return llvm::createStringError(
        "unknown target '" + name +
        "': expected native, aarch64, or an x86-64 processor such as "
        "x86-64-v3 or znver4");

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
