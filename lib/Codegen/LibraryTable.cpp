//===- LibraryTable.cpp - External functions by name and backend ----------===//

#include "Mgb/Codegen/LibraryTable.h"

#include "Builtins.h"
#include "Mgb/Dialect/Externals.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

#include <random>

using namespace mlir;
using namespace mlir::mgb;

static constexpr StringLiteral kFixedBackends[] = {
    "any",     "host",    "x86",    "x86-sse2", "x86-avx2", "x86-avx512",
    "aarch64", "nvptx64", "amdgcn", "spirv64",  "c",        "cuda-source"};

LibraryTable &LibraryTable::get() {
  // Never destroyed, since other threads may be compiling at exit.
  static auto *table = new LibraryTable;
  return *table;
}

static StringRef findFault(StringRef name, const Implementation &added) {
  if (getBuiltinImplementations(name).empty()) {
    if (!isIdentifier(name))
      return "requires a name that is a C identifier, or a built-in one";
  } else if (llvm::is_contained(kFixedBackends, added.backend) || added.emit) {
    return "is built in, so only a driver's backend can replace it, by a call";
  }
  unsigned numOrigins =
      llvm::count(ArrayRef{!added.library.empty(), !added.source.empty(),
                           added.address != nullptr, added.emit != nullptr},
                  true);
  return findImplementationFault(added.backend, added.lanes, added.symbol,
                                 numOrigins);
}

llvm::Error LibraryTable::add(StringRef name, Implementation implementation) {
  if (StringRef fault = findFault(name, implementation); !fault.empty())
    return llvm::createStringError("@" + name + " " + fault);
  uint64_t nonce = 0;
  if (implementation.emit) {
    std::random_device random;
    nonce = std::uniform_int_distribution<uint64_t>(1)(random);
  }

  std::scoped_lock lock(mutex);
  auto &entries = added[name.str()];
  auto registered = llvm::map_to_vector(entries, [](const Entry &entry) {
    return describeBackend(entry.implementation.backend,
                           entry.implementation.lanes);
  });
  std::string place =
      describeBackend(implementation.backend, implementation.lanes);
  if (llvm::is_contained(registered, place))
    return llvm::createStringError("the table " +
                                   describeDuplicate(name, place, registered));
  entries.push_back({std::move(implementation), nonce});
  return llvm::Error::success();
}

void LibraryTable::remove(StringRef name) {
  std::scoped_lock lock(mutex);
  added.erase(name.str());
}

SmallVector<Implementation, 0> LibraryTable::lookup(StringRef name) const {
  SmallVector<Implementation, 0> all(getBuiltinImplementations(name));
  std::scoped_lock lock(mutex);
  if (auto found = added.find(name.str()); found != added.end()) {
    for (const Entry &entry : found->second)
      all.push_back(entry.implementation);
  }
  return all;
}

std::string LibraryTable::getKey(StringRef name,
                                 const Implementation &implementation) {
  return llvm::formatv("{0} {1} {2}", name, implementation.backend,
                       implementation.lanes);
}

void *LibraryTable::findAddress(StringRef key) const {
  StringRef name = key.split(' ').first;
  for (const Implementation &implementation : lookup(name)) {
    if (getKey(name, implementation) == key)
      return implementation.address;
  }
  return nullptr;
}

LibraryTable::Fingerprint
LibraryTable::getFingerprint(ArrayRef<std::string> names) const {
  Fingerprint fingerprint;
  std::scoped_lock lock(mutex);
  for (const auto &[name, entries] : added) {
    if (!StringRef(name).starts_with(kBuiltinPrefix) &&
        !llvm::is_contained(names, name))
      continue;
    for (const auto &[implementation, nonce] : entries) {
      // This stops compiling when a member is added, until it is here too.
      const auto &[backend, lanes, symbol, library, source, address, emit,
                   signature] = implementation;
      for (const std::string &text :
           {getKey(name, implementation), symbol, library, source, signature})
        fingerprint.code += llvm::formatv("{0}:{1}", text.size(), text);
      fingerprint.code += llvm::formatv("{0} {1};", address != nullptr, nonce);
      fingerprint.addresses += llvm::formatv("{0};", address);
    }
  }
  return fingerprint;
}

static StringRef getDefaultDriver(TargetAttr device) {
  llvm::Triple triple(device.getTriple());
  return triple.isNVPTX() ? "cuda" : triple.isAMDGCN() ? "hip" : "opencl";
}

SmallVector<std::string> mgb::getBackends(TargetAttr target, StringRef driver) {
  llvm::Triple::ArchType architecture =
      llvm::Triple(target.getTriple()).getArch();
  std::string name = llvm::Triple::getArchTypeName(architecture).str();
  if (target.isGpu())
    return {(driver.empty() ? getDefaultDriver(target) : driver).str(), name,
            "any"};
  if (architecture != llvm::Triple::x86_64)
    return {name, "host", "any"};

  SmallVector<std::string> backends;
  if (target.hasFeature("avx2") && target.hasFeature("fma")) {
    if (target.hasFeature("avx512vl"))
      backends.push_back("x86-avx512");
    backends.push_back("x86-avx2");
  }
  backends.append({"x86-sse2", "x86", "host", "any"});
  return backends;
}
