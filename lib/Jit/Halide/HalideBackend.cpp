//===- HalideBackend.cpp - Elementwise kernels through Halide -------------===//

#include "../HostCode.h"
#include "../Modules.h"
#include "Mgb/Codegen/Passes.h"
#include "Mgb/Conversion/MemRefParts.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Externals.h"
#include "Translator.h"

#include <HalideRuntime.h>

using namespace mlir;
using namespace mlir::mgb;

/// Halide's code reads only the address and the dimension, whose least index is
/// 0 and whose stride is 1.
static Value wrapInBuffer(ImplicitLocOpBuilder &b, Value data) {
  Type byte = b.getI8Type(), pointer = data.getType();
  Value one = LLVM::ConstantOp::create(b, b.getI32Type(), 1);
  auto bytes = LLVM::LLVMArrayType::get(byte, sizeof(halide_buffer_t) +
                                                  sizeof(halide_dimension_t));
  Value buffer =
      LLVM::AllocaOp::create(b, pointer, bytes, one, alignof(halide_buffer_t));
  auto at = [&](Value base, size_t offset) {
    return LLVM::GEPOp::create(b, pointer, byte, base,
                               LLVM::GEPArg(int32_t(offset)));
  };
  Value dimension = at(buffer, sizeof(halide_buffer_t));
  LLVM::StoreOp::create(b, LLVM::ZeroOp::create(b, bytes), buffer);
  LLVM::StoreOp::create(b, data, at(buffer, offsetof(halide_buffer_t, host)));
  LLVM::StoreOp::create(b, dimension,
                        at(buffer, offsetof(halide_buffer_t, dim)));
  LLVM::StoreOp::create(b, one,
                        at(dimension, offsetof(halide_dimension_t, stride)));
  return buffer;
}

static Value toBits(ImplicitLocOpBuilder &b, Value scalar) {
  Type i64 = b.getI64Type();
  if (scalar.getType().isIndex())
    return arith::IndexCastOp::create(b, i64, scalar);
  Type bits = b.getIntegerType(scalar.getType().getIntOrFloatBitWidth());
  scalar = b.createOrFold<arith::BitcastOp>(bits, scalar);
  return bits == i64 ? scalar : arith::ExtUIOp::create(b, i64, scalar);
}

/// The arguments that `compileWithHalide` describes.
static SmallVector<Value> packArguments(ImplicitLocOpBuilder &b,
                                        ValueRange arguments, Value output) {
  LLVMTypeConverter converter(b.getContext());
  SmallVector<Value> packed;
  Value last;
  for (Value argument : arguments) {
    if (!isa<MemRefType>(argument.getType())) {
      packed.push_back(toBits(b, argument));
      continue;
    }
    MemRefParts parts = splitMemRef(b, converter, argument);
    (argument == output ? last : packed.emplace_back()) =
        wrapInBuffer(b, parts.data);
    packed.append(parts.extents);
    packed.append(parts.strides);
  }
  packed.push_back(last);
  return packed;
}

/// Whether 32 bits are enough for all that Halide computes of indices.
static Value emitFits(ImplicitLocOpBuilder &b, ValueRange arguments) {
  auto constant = [&](int64_t number) -> Value {
    return arith::ConstantIndexOp::create(b, number);
  };
  Value largest = constant(0);
  auto admit = [&](Value size) {
    largest = arith::MaxUIOp::create(b, largest, size);
  };
  auto magnitude = [&](Value x) {
    return arith::MaxSIOp::create(b, x,
                                  arith::SubIOp::create(b, constant(0), x));
  };
  for (Value argument : arguments) {
    if (argument.getType().isIndex())
      admit(magnitude(argument));
    if (!isa<MemRefType>(argument.getType()))
      continue;
    auto layout = memref::ExtractStridedMetadataOp::create(b, argument);
    Value span = constant(0), count = constant(1);
    for (auto [extent, stride] :
         llvm::zip_equal(layout.getSizes(), layout.getStrides())) {
      span = arith::AddIOp::create(
          b, span, arith::MulIOp::create(b, extent, magnitude(stride)));
      count = arith::MulIOp::create(b, count, extent);
      admit(extent);
    }
    admit(span);
    admit(count);
  }
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, largest,
                               constant(1 << 30));
}

/// Has `kernel` call `symbol`, which Halide's `code` defines, and keeps its
/// loops for large arrays.
static void dispatch(func::FuncOp kernel, StringRef symbol, StringRef code,
                     SymbolTable &symbols) {
  unsigned output =
      cast<BlockArgument>(findOnlyStore(kernel).getMemRef()).getArgNumber();
  func::FuncOp loops = kernel.cloneWithoutRegions();
  loops.getBody().takeBody(kernel.getBody());
  symbols.insert(loops);

  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(),
                                              kernel.addEntryBlock());
  ValueRange arguments = kernel.getArguments();
  SmallVector<Value> packed = packArguments(b, arguments, arguments[output]);
  auto pipeline = func::FuncOp::create(
      kernel.getLoc(), symbol,
      b.getFunctionType(ValueRange(packed).getTypes(), b.getI32Type()));
  pipeline.setPrivate();
  pipeline->setAttr(kSourceAttrName, b.getStringAttr(code));
  symbols.insert(pipeline);

  auto branch =
      scf::IfOp::create(b, emitFits(b, arguments), /*withElseRegion=*/true);
  func::ReturnOp::create(b);
  b.setInsertionPointToStart(branch.thenBlock());
  func::CallOp::create(b, pipeline, packed);
  b.setInsertionPointToStart(branch.elseBlock());
  func::CallOp::create(b, loops, arguments);
}

/// Lowers fusions to loops, and hands Halide those that it can take.
static LogicalResult lowerKernels(ModuleOp module) {
  DenseSet<Operation *> older(llvm::from_range,
                              llvm::make_pointer_range(*module.getBody()));
  if (failed(runPasses(module, [](OpPassManager &pm) {
        buildCpuLoopStages(pm, {.vectorize = false});
      })))
    return failure();
  OwningOpRef<ModuleOp> scalar = module.clone();
  if (failed(runPasses(*scalar, [](OpPassManager &pm) {
        pm.addPass(createLowerSourceMathPass());
      })))
    return failure();

  SymbolTable symbols(module), scalarSymbols(*scalar);
  module.getContext()
      ->loadDialect<LLVM::LLVMDialect, memref::MemRefDialect,
                    scf::SCFDialect>();
  unsigned count = 0;
  for (func::FuncOp kernel : llvm::to_vector(module.getOps<func::FuncOp>())) {
    std::string symbol = "mgb_halide" + std::to_string(count++);
    if (older.contains(kernel) || symbols.lookup(symbol))
      continue;
    FailureOr<std::string> code =
        compileWithHalide(scalarSymbols.lookup<func::FuncOp>(kernel.getName()),
                          scalarSymbols, symbol);
    if (failed(code))
      return failure();
    if (!code->empty())
      dispatch(kernel, symbol, *code, symbols);
  }
  return success();
}

namespace {

struct HalideBackend : Backend {
  // Halide takes buffers to be distinct, but one output may be an input: each
  // element is then read before it is written. With two that would not hold.
  HalideBackend()
      : Backend({.name = "HALIDE",
                 .devices = {"cpu"},
                 .limits = {.reductions = false, .maxOutputs = 1}}) {}

  FailureOr<std::string> lower(ModuleOp module, const CpuOptions &options,
                               const Device &, Stage stage) const override {
    if (failed(runPasses(module, [&](OpPassManager &pm) {
          buildCpuPlanningStages(
              pm, {.target = options.target, .vectorize = false});
        })))
      return failure();
    if (stage == Stage::Scheduled)
      return printModule(module);
    if (failed(lowerKernels(module)) ||
        (stage >= Stage::LLVMDialect &&
         failed(runPasses(module, buildCpuLLVMStages))))
      return failure();
    if (stage <= Stage::LLVMDialect)
      return printModule(module);
    return lowerFromLLVMDialect(module, stage);
  }
};

} // namespace

std::unique_ptr<Backend> mgb::createHalideBackend() {
  return std::make_unique<HalideBackend>();
}
