//===- LibraryTable.cpp - External functions by name and backend ----------===//

#include "Mgb/Codegen/LibraryTable.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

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

static LibraryFunction getSleefVariant(StringRef name, int64_t elementBits,
                                       const SleefBuild &build) {
  int64_t lanes = build.vectorBits / elementBits;
  StringRef tenthsOfUlp = name == "erfc" ? "15" : "10";
  return {llvm::formatv("Sleef_{0}_{1}{2}{3}_u{4}{5}", build.family, name,
                        elementBits == 32 ? 'f' : 'd', lanes, tenthsOfUlp,
                        build.extension),
          lanes};
}

static constexpr StringLiteral kDeviceFunctions[] = {
    "acos",  "acosh", "asin", "asinh", "atan",  "atan2", "atanh",
    "cbrt",  "cos",   "cosh", "erf",   "erfc",  "exp",   "exp2",
    "expm1", "fmod",  "log",  "log10", "log1p", "log2",  "pow",
    "rsqrt", "sin",   "sinh", "tan",   "tanh"};

static void addDeviceFunction(LibraryTable &table, StringRef name, bool isF32) {
  std::string cName = (name + (isF32 ? "f" : "")).str();
  size_t arity = name == "atan2" || name == "fmod" || name == "pow" ? 2 : 1;
  table.add(cName, "nvptx64", {"__nv_" + cName, 0});
  table.add(cName, "amdgcn",
            {llvm::formatv("__ocml_{0}_f{1}", name, isF32 ? 32 : 64), 0});
  // OpenCL's built-in functions are overloaded, so their names are mangled.
  table.add(cName, "spirv64",
            {llvm::formatv("_Z{0}{1}{2}", name.size(), name,
                           std::string(arity, isF32 ? 'f' : 'd')),
             0});
}

const LibraryTable &LibraryTable::getBuiltin() {
  static const LibraryTable builtin = [] {
    LibraryTable table;
    for (const SleefBuild &build : kSleefBuilds) {
      for (StringRef name : kSleefFunctions) {
        table.add(name.str() + "f", build.backend,
                  getSleefVariant(name, 32, build));
        table.add(name, build.backend, getSleefVariant(name, 64, build));
      }
    }
    for (StringRef name : kDeviceFunctions) {
      for (bool isF32 : {true, false})
        addDeviceFunction(table, name, isF32);
    }
    return table;
  }();
  return builtin;
}

void LibraryTable::add(StringRef name, StringRef backend,
                       LibraryFunction variant) {
  functions[{name.str(), backend.str()}].push_back(std::move(variant));
}

ArrayRef<LibraryFunction> LibraryTable::lookup(StringRef name,
                                               StringRef backend) const {
  auto entry = functions.find({name.str(), backend.str()});
  if (entry == functions.end())
    return {};
  return entry->second;
}

StringRef getLibraryBackend(TargetAttr target) {
  llvm::Triple::ArchType architecture =
      llvm::Triple(target.getTriple()).getArch();
  if (architecture != llvm::Triple::x86_64)
    return llvm::Triple::getArchTypeName(architecture);
  if (!target.hasFeature("avx2") || !target.hasFeature("fma"))
    return "x86-sse2";
  return target.hasFeature("avx512vl") ? "x86-avx512" : "x86-avx2";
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
