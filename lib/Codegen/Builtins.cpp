//===- Builtins.cpp - What the compiler itself calls ----------------------===//

#include "Builtins.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::mgb {
namespace {
/// One build of SLEEF's functions. Those of one family give the same bits,
/// whatever the other lanes hold: `finz` uses FMA and `cinz` does not. The
/// scalar builds are left out: they differ, for one in exp2f(0.50000006).
struct SleefBuild {
  StringLiteral backend;
  StringLiteral family;
  StringLiteral extension;
  int64_t vectorBits;
};
} // namespace

static constexpr SleefBuild kSleefBuilds[] = {
    {"x86-sse2", "cinz", "sse2", 128},   {"x86-avx2", "finz", "avx2128", 128},
    {"x86-avx2", "finz", "avx2", 256},   {"x86-avx512", "finz", "avx2128", 128},
    {"x86-avx512", "finz", "avx2", 256}, {"x86-avx512", "finz", "avx512f", 512},
    {"aarch64", "finz", "advsimd", 128},
};

static constexpr StringLiteral kSleefFunctions[] = {
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt",
    "cos",  "cosh",  "erf",  "erfc",  "exp2", "expm1", "log10", "log1p",
    "log2", "pow",   "sin",  "sinh",  "tan",  "tanh"};

static Implementation getSleefVariant(StringRef name, int64_t elementBits,
                                      const SleefBuild &build) {
  unsigned lanes = build.vectorBits / elementBits;
  StringRef tenthsOfUlp = name == "erfc" ? "15" : "10";
  return {build.backend.str(), lanes,
          llvm::formatv("Sleef_{0}_{1}{2}{3}_u{4}{5}", build.family, name,
                        elementBits == 32 ? 'f' : 'd', lanes, tenthsOfUlp,
                        build.extension)};
}

static constexpr StringLiteral kDeviceFunctions[] = {
    "acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh",
    "cbrt",  "cos",   "cosh", "erf",   "erfc",  "exp",   "exp2",
    "expm1", "fmod",  "log",  "log10", "log1p", "log2",  "pow",
    "rsqrt", "sin",   "sinh", "tan",   "tanh"};

/// The helpers of Mgb/Runtime/Device.h and External.h.
static constexpr std::pair<StringLiteral, StringLiteral> kRuntimeFunctions[] = {
    {"call_external", "mgbCallExternal"},
    {"fail", "mgbFail"},
    {"get_code", "mgbGetCode"},
    {"get_cooperative_limit", "mgbGetCooperativeLimit"},
    {"launch", "mgbLaunch"},
    {"zero_on_device", "mgbZeroOnDevice"}};

using Builtins = llvm::StringMap<SmallVector<Implementation, 0>>;

static void addDeviceFunction(Builtins &table, StringRef name, bool isF32) {
  std::string cName = (name + (isF32 ? "f" : "")).str();
  size_t arity = name == "atan2" || name == "fmod" || name == "pow" ? 2 : 1;
  auto &all = table[cName];
  all.push_back({"c", 0, cName});
  all.push_back({"cuda-source", 0, cName});
  all.push_back({"nvptx64", 0, "__nv_" + cName});
  all.push_back(
      {"amdgcn", 0, llvm::formatv("__ocml_{0}_f{1}", name, isF32 ? 32 : 64)});
  // OpenCL's built-in functions are overloaded, so their names are mangled.
  all.push_back({"spirv64", 0,
                 llvm::formatv("_Z{0}{1}{2}", name.size(), name,
                               std::string(arity, isF32 ? 'f' : 'd'))});
}

static Builtins listBuiltins() {
  Builtins table;
  for (const SleefBuild &build : kSleefBuilds) {
    for (StringRef name : kSleefFunctions) {
      table[name.str() + "f"].push_back(getSleefVariant(name, 32, build));
      table[name].push_back(getSleefVariant(name, 64, build));
    }
  }
  for (StringRef name : kDeviceFunctions) {
    for (bool isF32 : {true, false})
      addDeviceFunction(table, name, isF32);
  }
  for (auto [name, symbol] : kRuntimeFunctions)
    table[name].push_back({"host", 0, symbol.str()});
  return table;
}

ArrayRef<Implementation> getBuiltinImplementations(StringRef name) {
  if (!name.consume_front(kBuiltinPrefix))
    return {};
  // Never destroyed, since other threads may be compiling at exit.
  static const auto *builtins = new Builtins(listBuiltins());
  auto found = builtins->find(name);
  if (found == builtins->end())
    return {};
  return found->second;
}

bool needsImplementation(Operation *op) {
  if (isa<math::AbsFOp, math::CeilOp, math::ClampFOp, math::CopySignOp,
          math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RoundOp,
          math::SqrtOp, math::TruncOp>(op))
    return false;
  return (isa<arith::RemFOp>(op) ||
          isa_and_present<math::MathDialect>(op->getDialect())) &&
         isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
}

std::string getLibraryName(Operation *op, Type elementType) {
  StringRef name = isa<math::PowFOp>(op)    ? "pow"
                   : isa<arith::RemFOp>(op) ? "fmod"
                                            : op->getName().stripDialect();
  return (name + (elementType.isF32() ? "f" : "")).str();
}

} // namespace mlir::mgb
