//===- ShareKernels.cpp - One kernel for fusions that differ in numbers ---===//
//
// Fusions are of one family if they become equal once all their numbers are
// operands. Within a family, those numbers that take many values do so.
//
//===----------------------------------------------------------------------===//

#include "Mgb/Analysis/Equivalence.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>
#include <set>

namespace mlir::mgb {
#define GEN_PASS_DEF_SHAREKERNELSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// For each of a fusion's numbers in turn: nothing if it stays a constant, and
/// otherwise a name, which it shares with those that always equal it.
using Names = SmallVector<std::optional<unsigned>>;

/// Rewrites a fusion so that some of its numbers are known only at run time.
class Generalizer {
public:
  /// Null `names` free every number.
  Generalizer(FusionOp fusion, const Names *names, OpBuilder builder)
      : fusion(fusion), names(names), builder(fusion.getLoc(), builder) {}

  /// Returns the numbers that the fusion had.
  SmallVector<int64_t> run();

private:
  std::optional<unsigned> meet(int64_t number);
  int64_t loosen(int64_t number) {
    return meet(number) ? ShapedType::kDynamic : number;
  }
  SmallVector<int64_t> loosenShape(ArrayRef<int64_t> shape);
  void loosenType(Value value);
  void loosenBuffer(OpOperand &operand);
  void loosenConstant(SconstOp op);
  DenseI64ArrayAttr loosenList(ArrayRef<int64_t> statics,
                               MutableOperandRange dynamics, bool areSizes);
  Value addInput(TypedAttr constant);

  FusionOp fusion;
  const Names *names;
  ImplicitLocOpBuilder builder;
  SmallVector<int64_t> numbers;
  DenseMap<unsigned, Value> indices;
};

} // namespace

/// An extent of 1 stretches, and an empty array is never read.
static bool mayVary(int64_t extent) {
  return extent > 1 || ShapedType::isDynamic(extent);
}

std::optional<unsigned> Generalizer::meet(int64_t number) {
  unsigned position = numbers.size();
  numbers.push_back(number);
  return names ? (*names)[position] : position;
}

Value Generalizer::addInput(TypedAttr constant) {
  fusion.getInputsMutable().append(
      arith::ConstantOp::create(builder, constant).getResult());
  return fusion.getBody()->addArgument(constant.getType(), fusion.getLoc());
}

SmallVector<int64_t> Generalizer::loosenShape(ArrayRef<int64_t> shape) {
  return llvm::map_to_vector(shape, [&](int64_t extent) {
    return mayVary(extent) ? loosen(extent) : extent;
  });
}

void Generalizer::loosenType(Value value) {
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    value.setType(type.clone(loosenShape(type.getShape())));
}

void Generalizer::loosenBuffer(OpOperand &operand) {
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  if (!type)
    return;
  SmallVector<int64_t> shape = loosenShape(type.getShape());
  MemRefType::Builder loose(type);
  loose.setShape(shape);
  if (auto layout = dyn_cast<StridedLayoutAttr>(type.getLayout())) {
    int64_t offset = loosen(layout.getOffset());
    loose.setLayout(StridedLayoutAttr::get(type.getContext(), offset,
                                           loosenShape(layout.getStrides())));
  }
  if (MemRefType(loose) != type)
    operand.set(
        memref::CastOp::create(builder, MemRefType(loose), operand.get()));
}

DenseI64ArrayAttr Generalizer::loosenList(ArrayRef<int64_t> statics,
                                          MutableOperandRange dynamics,
                                          bool areSizes) {
  SmallVector<OpFoldResult> entries =
      getMixedValues(statics, OperandRange(dynamics), builder);
  for (auto [entry, number] : llvm::zip_equal(entries, statics)) {
    if (areSizes && !mayVary(number))
      continue;
    if (std::optional<unsigned> name = meet(number);
        name && ShapedType::isStatic(number)) {
      Value &index = indices[*name];
      entry = index = index ? index : addInput(builder.getIndexAttr(number));
    }
  }
  auto [constants, values] = decomposeMixedValues(entries);
  dynamics.assign(values);
  return builder.getDenseI64ArrayAttr(constants);
}

void Generalizer::loosenConstant(SconstOp op) {
  // A constant exponent chooses the formula, and so the bits.
  auto isPower = [](Operation *user) {
    auto elemwise = dyn_cast<ElemwiseOp>(user);
    return elemwise && elemwise.getMode() == Mode::POW;
  };
  if (op.getType().isUnsignedInteger() || llvm::any_of(op->getUsers(), isPower))
    return;
  auto real = dyn_cast<FloatAttr>(op.getValue());
  APInt bits = real ? real.getValue().bitcastToAPInt()
                    : cast<IntegerAttr>(op.getValue()).getValue();
  if (meet(bits.getSExtValue())) {
    op.replaceAllUsesWith(addInput(op.getValue()));
    op.erase();
  }
}

SmallVector<int64_t> Generalizer::run() {
  for (OpOperand &input : fusion.getInputsMutable())
    loosenBuffer(input);
  for (OpOperand &output : fusion.getOutputsMutable())
    loosenBuffer(output);
  for (Value argument : fusion.getBody()->getArguments())
    loosenType(argument);
  for (Operation &op :
       llvm::make_early_inc_range(fusion.getBody()->without_terminator())) {
    loosenType(op.getResult(0));
    TypeSwitch<Operation *>(&op).Case<SetSubtensorOp, SubtensorOp>(
        [&](auto slice) {
          slice.setStaticOffsetsAttr(loosenList(slice.getStaticOffsets(),
                                                slice.getOffsetsMutable(),
                                                /*areSizes=*/false));
        });
    TypeSwitch<Operation *>(&op)
        .Case<BroadcastOp, IotaOp, ReshapeOp, SetSubtensorOp, SubtensorOp>(
            [&](auto sized) {
              sized.setStaticSizesAttr(loosenList(sized.getStaticSizes(),
                                                  sized.getSizesMutable(),
                                                  /*areSizes=*/true));
            })
        .Case([&](SconstOp constant) { loosenConstant(constant); });
  }
  return std::move(numbers);
}

namespace {

struct Family {
  /// The numbers of each of its distinct fusions.
  SmallVector<SmallVector<int64_t>> variants;
  SmallVector<FusionOp> members;

  Names chooseNames(unsigned minValues) const {
    Names names;
    std::map<std::vector<int64_t>, unsigned> known;
    for (size_t position : llvm::seq(variants.front().size())) {
      std::vector<int64_t> values;
      for (ArrayRef<int64_t> numbers : variants)
        values.push_back(numbers[position]);
      std::optional<unsigned> &name = names.emplace_back();
      if (std::set(values.begin(), values.end()).size() >= minValues)
        name = known.try_emplace(values, position).first->second;
    }
    return names;
  }
};

struct ShareKernels : mgb::impl::ShareKernelsPassBase<ShareKernels> {
  using Base::Base;

  SmallVector<Family> findFamilies(ArrayRef<SmallVector<FusionOp, 1>> classes) {
    // A module, so that the ops that it holds go together.
    OwningOpRef<ModuleOp> scratch = ModuleOp::create(getOperation().getLoc());
    KernelMap<size_t> positions;
    SmallVector<Family> families;
    for (ArrayRef<FusionOp> equal : classes) {
      auto builder = OpBuilder::atBlockEnd(scratch->getBody());
      auto general = cast<FusionOp>(builder.clone(*FusionOp(equal.front())));
      SmallVector<int64_t> numbers =
          Generalizer(general, /*names=*/nullptr, OpBuilder(general)).run();
      auto [entry, isNew] = positions.try_emplace(general, families.size());
      if (!isNew)
        general.erase();
      Family *family =
          isNew ? &families.emplace_back() : &families[entry->second];
      // A scalar that was an operand from the start is not among the numbers.
      if (!isNew && family->variants.front().size() != numbers.size())
        continue;
      family->variants.push_back(std::move(numbers));
      llvm::append_range(family->members, equal);
    }
    return families;
  }

  void runOnOperation() final {
    SmallVector<SmallVector<FusionOp, 1>> classes =
        findEqualFusions(getOperation());
    llvm::erase_if(classes, [](ArrayRef<FusionOp> equal) {
      FusionOp fusion = equal.front();
      return fusion.getNumResults() != 0 || fusion.getSchedules();
    });
    if (classes.size() < minValues)
      return markAllAnalysesPreserved();
    for (const Family &family : findFamilies(classes)) {
      Names names = family.chooseNames(minValues);
      if (llvm::none_of(names, [](auto name) { return name.has_value(); }))
        continue;
      for (FusionOp fusion : family.members)
        Generalizer(fusion, &names, OpBuilder(fusion)).run();
    }
  }
};

} // namespace
