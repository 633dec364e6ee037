//===- Translator.cpp - From a loop nest to a Halide pipeline -------------===//
//
// Each buffer is flat. The loops become the domains of updates, which store
// where the kernel does, so that Halide need know nothing of views or layouts.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"

#include "Elements.h"
#include "Mgb/Codegen/SourceFunctions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::mgb;
namespace hl = Halide;
using hl::Expr;

namespace {

struct FlatBuffer {
  hl::ImageParam elements;
  SmallVector<Expr> extents, strides;
};

class Translator {
public:
  explicit Translator(const SymbolTable &symbols) : symbols(symbols) {}

  /// Undefined if the kernel is not one that Halide can take.
  hl::Func translate(func::FuncOp kernel, const hl::Target &target);

  std::vector<hl::Argument> arguments;

private:
  using Values = DenseMap<Value, Expr>;

  Expr addScalar();
  void addBuffer(Value memref, bool isOutput);
  LogicalResult findLoops(affine::AffineStoreOp store);
  void bindCounters(const hl::RDom &domain, int first);
  hl::Stage update(hl::Func output, affine::AffineStoreOp store);

  /// Also notes if `value` has no translation, and then gives a zero.
  Expr get(Value value, Values &known);
  Expr compute(Operation *op, Values &known);
  Expr inlineCall(func::CallOp call, ArrayRef<Expr> operands);
  Expr evaluate(AffineExpr expr, AffineMap map, ValueRange operands,
                hl::Type type);
  template <typename AccessOp>
  Expr getOffset(AccessOp access);

  const SymbolTable &symbols;
  Values scalars, values;
  /// The loops, innermost first.
  SmallVector<Value> loops;
  hl::Region ranges;
  /// Loop counters as the 32-bit integers that Halide can reason about.
  Values counters;
  DenseMap<Value, FlatBuffer> buffers;
  bool isComplete = true;
};

} // namespace

Expr Translator::addScalar() {
  hl::Param<uint64_t> bits("scalar" + std::to_string(arguments.size()));
  arguments.push_back(bits);
  return bits;
}

void Translator::addBuffer(Value memref, bool isOutput) {
  auto type = cast<MemRefType>(memref.getType());
  FlatBuffer &buffer = buffers[memref];
  if (!isOutput) {
    buffer.elements =
        hl::ImageParam(getHalideType(type.getElementType()), 1,
                       "input" + std::to_string(arguments.size()));
    buffer.elements.dim(0).set_min(0);
    arguments.push_back(buffer.elements);
  }
  auto getSize = [&](int64_t size) {
    return ShapedType::isDynamic(size) ? hl::cast<int32_t>(addScalar())
                                       : Expr(int32_t(size));
  };
  for (int64_t extent : type.getShape())
    buffer.extents.push_back(getSize(extent));
  for (int64_t stride : type.getStridesAndOffset().first)
    buffer.strides.push_back(getSize(stride));
}

Expr Translator::evaluate(AffineExpr expr, AffineMap map, ValueRange operands,
                          hl::Type type) {
  auto getOperand = [&](unsigned position) {
    Expr counter = counters.lookup(operands[position]);
    return hl::cast(type, counter.defined() ? counter
                                            : get(operands[position], values));
  };
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return hl::cast(type, Expr(number.getValue()));
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return getOperand(dim.getPosition());
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return getOperand(map.getNumDims() + symbol.getPosition());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Expr x = evaluate(binary.getLHS(), map, operands, type);
  Expr y = evaluate(binary.getRHS(), map, operands, type);
  // Divisors are positive, and for those Halide rounds down too.
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return x + y;
  case AffineExprKind::Mul:
    return x * y;
  case AffineExprKind::Mod:
    return x % y;
  case AffineExprKind::FloorDiv:
    return x / y;
  default:
    return (x + y - 1) / y;
  }
}

template <typename AccessOp>
Expr Translator::getOffset(AccessOp access) {
  Expr offset = 0;
  AffineMap map = access.getAffineMap();
  for (auto [index, stride] : llvm::zip_equal(
           map.getResults(), buffers.at(access.getMemRef()).strides))
    offset +=
        evaluate(index, map, access.getMapOperands(), hl::Int(32)) * stride;
  return offset;
}

Expr Translator::inlineCall(func::CallOp call, ArrayRef<Expr> operands) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee->hasAttr(kPureAttrName))
    return {};
  if (callee.isExternal())
    return callLibm(callee.getName().str(), operands);
  Values known;
  for (auto [name, value] : llvm::zip_equal(callee.getArguments(), operands))
    known[name] = value;
  return get(callee.front().back().getOperand(0), known);
}

Expr Translator::compute(Operation *op, Values &known) {
  if (auto load = dyn_cast<affine::AffineLoadOp>(op)) {
    const hl::ImageParam &elements = buffers.at(load.getMemRef()).elements;
    return elements.defined() ? elements(getOffset(load)) : Expr();
  }
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return hl::cast<uint64_t>(evaluate(apply.getMap().getResult(0),
                                       apply.getMap(), apply.getMapOperands(),
                                       hl::Int(64)));
  if (auto dim = dyn_cast<memref::DimOp>(op))
    return hl::cast<uint64_t>(
        buffers.at(dim.getSource()).extents[*dim.getConstantIndex()]);
  if (op->getNumRegions() != 0 || op->getNumResults() != 1 ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>))
    return {};
  SmallVector<Expr> operands;
  for (Value operand : op->getOperands())
    operands.push_back(get(operand, known));
  if (auto call = dyn_cast<func::CallOp>(op))
    return inlineCall(call, operands);
  return translateElement(op, operands);
}

Expr Translator::get(Value value, Values &known) {
  Expr result = known.lookup(value);
  if (!result.defined() && value.getDefiningOp())
    result = compute(value.getDefiningOp(), known);
  if (!result.defined()) {
    isComplete = false;
    result = hl::cast(getHalideType(value.getType()), 0);
  }
  return known[value] = result;
}

LogicalResult Translator::findLoops(affine::AffineStoreOp store) {
  for (Operation *op = store->getParentOp(); !isa<func::FuncOp>(op);
       op = op->getParentOp()) {
    auto loop = dyn_cast<affine::AffineForOp>(op);
    if (!loop || !loop.hasConstantLowerBound() || loop.getStepAsInt() != 1 ||
        loop.getConstantLowerBound() != 0 ||
        loop.getUpperBoundMap().getNumResults() != 1)
      return failure();
    AffineMap bound = loop.getUpperBoundMap();
    ranges.emplace_back(0, evaluate(bound.getResult(0), bound,
                                    loop.getUpperBoundOperands(), hl::Int(32)));
    loops.push_back(loop.getInductionVar());
  }
  return success();
}

void Translator::bindCounters(const hl::RDom &domain, int first) {
  for (auto [number, loop] : llvm::enumerate(loops))
    counters[loop] = domain[first + int(number)];
}

/// Translates the body afresh, for the present counters.
hl::Stage Translator::update(hl::Func output, affine::AffineStoreOp store) {
  values = scalars;
  Expr offset = getOffset(store);
  output(offset) = get(store.getValue(), values);
  return output.update(output.num_update_definitions() - 1);
}

hl::Func Translator::translate(func::FuncOp kernel, const hl::Target &target) {
  affine::AffineStoreOp store = findOnlyStore(kernel);
  for (BlockArgument argument : kernel.getArguments()) {
    if (isa<MemRefType>(argument.getType()))
      addBuffer(argument, argument == store.getMemRef());
    else
      scalars[argument] =
          fromBits(getHalideType(argument.getType()), addScalar());
  }
  values = scalars;
  if (failed(findLoops(store)))
    return {};
  hl::Func output("output");
  output(hl::Var()) = hl::undef(getHalideType(store.getValue().getType()));
  output.output_buffer().dim(0).set_min(0);

  // Whole vectors, then a scalar tail. With Halide's own guarded tails, some
  // reversed views fail to compile or store out of bounds.
  if (!loops.empty()) {
    int lanes = target.natural_vector_size<float>();
    Expr length = ranges.front().extent;
    hl::Region whole = ranges;
    whole.front().extent = length / lanes;
    whole.emplace(whole.begin(), 0, lanes);
    hl::RDom vectors(whole);
    bindCounters(vectors, /*first=*/1);
    counters[loops.front()] = vectors[1] * lanes + vectors[0];
    // No two points of the domain store to one element.
    update(output, store).allow_race_conditions().vectorize(vectors[0]);

    ranges.front() = {length / lanes * lanes, length % lanes};
    bindCounters(hl::RDom(ranges), /*first=*/0);
  }
  update(output, store);
  return isComplete ? output : hl::Func();
}

affine::AffineStoreOp mgb::findOnlyStore(func::FuncOp kernel) {
  SmallVector<affine::AffineStoreOp> stores;
  kernel.walk([&](affine::AffineStoreOp store) { stores.push_back(store); });
  // A gather's faults are stored outside the affine dialect.
  bool hasFaults =
      kernel.walk([](memref::StoreOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  return stores.size() == 1 && !hasFaults ? stores.front() : nullptr;
}

FailureOr<std::string> mgb::compileWithHalide(func::FuncOp kernel,
                                              const SymbolTable &symbols,
                                              const std::string &symbol) {
  if (!findOnlyStore(kernel))
    return std::string();
  // Halide's LLVM is not ours, so its code crosses over as a file.
  SmallString<64> path;
  if (std::error_code error =
          llvm::sys::fs::createTemporaryFile("mgb", "ll", path))
    return kernel.emitError("cannot make a temporary file: ")
           << error.message();
  llvm::FileRemover remover(path);
  try {
    using enum hl::Target::Feature;
    static const hl::Target target = [] {
      hl::Target host = hl::get_host_target();
      host.set_features({StrictFloat, NoAsserts, NoBoundsQuery, NoRuntime});
      return host;
    }();
    Translator translator(symbols);
    hl::Func output = translator.translate(kernel, target);
    if (!output.defined())
      return std::string();
    output.compile_to_llvm_assembly(path.c_str(), translator.arguments, symbol,
                                    target);
  } catch (const hl::Error &error) {
    return kernel.emitError("Halide failed: ") << error.what();
  }
  auto code = llvm::MemoryBuffer::getFile(path);
  if (!code)
    return kernel.emitError("cannot read Halide's code: ")
           << code.getError().message();
  return (*code)->getBuffer().str();
}
