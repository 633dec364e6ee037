//===- Differentiate.cpp - The backward sweep -----------------------------===//

#include "../Buffers.h"
#include "Mgb/Transforms/Grad.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Rules.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::terms;

/// Up to this many slices of one array, as in a stencil, their gradients are
/// padded and added in one kernel. More are added in place, in linear time.
static constexpr size_t kMaxPaddedSlices = 9;

bool mgb::holdsFloats(Value value) {
  return isArrayType(value.getType()) && !isa<MemRefType>(value.getType()) &&
         isa<FloatType>(getElementTypeOrSelf(value));
}

/// Gradients of f16 and bf16 are kept in f32, and rounded once at the end.
static Type getGradientType(Value value) {
  Type type = getElementTypeOrSelf(value);
  return isHalfFloat(type) ? Float32Type::get(type.getContext()) : type;
}

namespace {

struct Gradient {
  Value value;
  /// Whether it may be 0 because an element was not selected, or saturated a
  /// function. Such an element's derivative may be infinite or NaN unnoticed.
  bool mayVanish;
};

/// The gradients that a value's users have sent back so far.
struct Contributions {
  Value sum;
  SmallVector<std::pair<SubtensorOp, Value>, 0> slices;
  bool mayVanish = true;
  bool isAssignedTo = false;
};

class Sweep {
public:
  explicit Sweep(OpBuilder &builder) : builder(builder) {}

  /// Finds the values and ops that depend on `inputs`.
  LogicalResult activate(ValueRange inputs);
  void seed(Value output, Value seed);
  LogicalResult run();
  /// The gradient of `input`, whose last op comes after all others so far.
  Value finish(Value input);

private:
  ArrayBuilder builderFor(Value value) {
    return {builder, value.getLoc(), getGradientType(value)};
  }

  void send(Value value, Gradient gradient);
  Gradient receive(Value value);
  LogicalResult visit(Operation *op, ArrayBuilder &b, Gradient g);
  void visitMode(ElemwiseOp op, ArrayBuilder &b, Gradient g);
  void visitDefinition(ElemwiseOp op, ArrayBuilder &b, Gradient g);

  OpBuilder &builder;
  DenseSet<Value> active;
  /// The ops yet to visit, the next one last.
  SmallVector<Operation *> pending;
  DenseMap<Value, Contributions> contributions;
};

} // namespace

/// Integers are flat in whatever they come from.
static bool carriesGradient(Value value) {
  return !getElementTypeOrSelf(value).isIntOrIndex();
}

LogicalResult Sweep::activate(ValueRange inputs) {
  Block *block = builder.getInsertionBlock();
  active.insert_range(inputs);
  SmallVector<Value> unexplored(inputs);
  llvm::SetVector<Operation *> ops;
  while (!unexplored.empty()) {
    for (Operation *user : unexplored.pop_back_val().getUsers()) {
      Operation *op = block->findAncestorOpInBlock(*user);
      if (!op || op->hasAttr(kStopGradientAttrName) || !ops.insert(op))
        continue;
      if (mayAffectBuffers<MemoryEffects::Write>(op) ||
          llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
        return op->emitError("cannot differentiate through '")
               << op->getName() << "', which may write to memory";
      for (Value result : op->getResults()) {
        if (carriesGradient(result) && active.insert(result).second)
          unexplored.push_back(result);
      }
    }
  }
  pending = ops.takeVector();
  llvm::sort(pending, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return success();
}

void Sweep::seed(Value output, Value seed) {
  ArrayBuilder b = builderFor(output);
  send(output, {b.broadcastLike(b.widen(seed), output), /*mayVanish=*/false});
}

void Sweep::send(Value value, Gradient gradient) {
  if (!active.contains(value))
    return;
  ArrayBuilder b(builder, gradient.value.getLoc(), getGradientType(value));
  Value term = b.widen(b.sumLike(gradient.value, value));
  Contributions &all = contributions[value];
  all.sum = all.sum ? b.apply(Mode::ADD, {all.sum, term}) : term;
  all.mayVanish &= gradient.mayVanish;
}

Gradient Sweep::receive(Value value) {
  ArrayBuilder b = builderFor(value);
  Contributions &all = contributions[value];
  // Padding at each link of a chain of assignments would be quadratic too.
  bool isPadded = all.slices.size() <= kMaxPaddedSlices && !all.isAssignedTo;
  for (auto [slice, term] : all.slices) {
    if (!all.sum || isPadded) {
      Value padded = b.setSlice(b.zerosLike(value), slice, term);
      send(value, {padded, /*mayVanish=*/true});
      continue;
    }
    Value sum =
        builderFor(slice).apply(Mode::ADD, {b.getSlice(all.sum, slice), term});
    all.sum = b.setSlice(all.sum, slice, sum);
  }
  all.slices.clear();
  return {all.sum ? all.sum : b.zerosLike(value), all.mayVanish};
}

/// Builds the definition, whose ops are visited next.
void Sweep::visitDefinition(ElemwiseOp op, ArrayBuilder &b, Gradient g) {
  Block::iterator last = std::prev(builder.getInsertionPoint());
  Value result = b.expand(op.getMode(), op.getInputs(), b.getType());
  for (Operation &part :
       llvm::make_range(std::next(last), builder.getInsertionPoint())) {
    if (carriesGradient(part.getResult(0)) &&
        llvm::any_of(part.getOperands(),
                     [&](Value operand) { return active.contains(operand); })) {
      active.insert(part.getResult(0));
      pending.push_back(&part);
    }
  }
  send(result, g);
}

static bool isFiniteConstant(Value value) {
  APFloat number(0.0);
  return matchPattern(value, m_ConstantFloat(&number)) && number.isFinite();
}

void Sweep::visitMode(ElemwiseOp op, ArrayBuilder &b, Gradient g) {
  auto read = [&](Value value) {
    return Term(carriesGradient(value) ? b.widen(value) : value);
  };
  Term r = read(op);
  Term x = read(op.getOperand(0));
  Term y = op.getNumOperands() > 1 ? read(op.getOperand(1)) : Term();
  auto [kind, gradients] = getModeRule(op.getMode(), Term(g.value), r, x, y);
  if (kind == ModeRule::Defined)
    return visitDefinition(op, b, g);

  bool mayMeetInfinity = kind == ModeRule::Curves ||
                         (kind == ModeRule::Scales &&
                          llvm::none_of(op.getInputs(), isFiniteConstant));
  bool mayVanish =
      g.mayVanish || kind == ModeRule::Selects || kind == ModeRule::Curves;
  for (auto [operand, term] : llvm::zip(op.getInputs(), gradients)) {
    if (term.isLiteral() || !active.contains(operand))
      continue;
    if (g.mayVanish && mayMeetInfinity)
      term = withStrongZero(Term(g.value), term);
    send(operand, {b.evaluate(term), mayVanish});
  }
}

static LogicalResult refuse(Operation *op) {
  InFlightDiagnostic error = op->emitError("cannot differentiate ");
  if (auto apply = dyn_cast<ApplyOp>(op))
    return error << "the external function @" << apply.getCallee();
  error << "'" << op->getName() << "'";
  if (isa<FusionOp>(op))
    error << ": take gradients before fusing";
  return error;
}

LogicalResult Sweep::visit(Operation *op, ArrayBuilder &b, Gradient g) {
  auto sendFirst = [&](Value gradient, bool vanishes = false) {
    send(op->getOperand(0), {gradient, g.mayVanish || vanishes});
    return success();
  };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](ElemwiseOp op) {
        visitMode(op, b, g);
        return success();
      })
      .Case<TypeCvtOp, BroadcastOp>([&](auto) { return sendFirst(g.value); })
      .Case([&](ReduceOp op) {
        return sendFirst(getReduceGradient(b, op, g.value, g.mayVanish),
                         op.picksElement());
      })
      .Case([&](DimshuffleOp op) {
        return sendFirst(getDimshuffleGradient(b, op, g.value));
      })
      .Case([&](ReshapeOp op) {
        return sendFirst(b.reshape(g.value, b.getSizes(op.getInput())));
      })
      .Case([&](SubtensorOp op) {
        if (!op.getStrides().empty())
          return sendFirst(getDynamicSliceGradient(b, op, g.value), true);
        contributions[op.getInput()].slices.push_back({op, g.value});
        return success();
      })
      .Case([&](SetSubtensorOp op) {
        send(op.getUpdate(), {b.getSlice(g.value, op), g.mayVanish});
        if (!active.contains(op.getInput()))
          return success();
        contributions[op.getInput()].isAssignedTo = true;
        return sendFirst(b.setSlice(g.value, op, b.evaluate(0)), true);
      })
      .Case([&](ConcatOp op) {
        for (auto [part, gradient] : llvm::zip_equal(
                 op.getInputs(), getConcatGradients(b, op, g.value)))
          send(part, {gradient, g.mayVanish});
        return success();
      })
      .Case([&](GatherOp op) {
        return sendFirst(getGatherGradient(b, op, g.value), true);
      })
      .Case([&](mgb::CallOp op) -> LogicalResult {
        for (auto [number, operand] : llvm::enumerate(op.getInputs())) {
          if (!active.contains(operand))
            continue;
          FailureOr<Value> gradient = getCallGradient(b, op, number, g.value);
          if (failed(gradient))
            return failure();
          send(operand, {*gradient, g.mayVanish});
        }
        return success();
      })
      .Default(refuse);
}

LogicalResult Sweep::run() {
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    for (Value result : op->getResults()) {
      if (!contributions.contains(result))
        continue;
      ArrayBuilder b = builderFor(result);
      if (failed(visit(op, b, receive(result))))
        return failure();
    }
  }
  return success();
}

Value Sweep::finish(Value input) {
  // Should a dynamic extent later become a 1 that stretches, its sum would be
  // missing. The broadcast makes that an error.
  Value gradient = builderFor(input).broadcastLike(receive(input).value, input);
  if (gradient.getType() != input.getType())
    return TypeCvtOp::create(builder, gradient.getLoc(), input.getType(),
                             gradient, TypeAttr(), IntegerAttr());
  if (auto last = gradient.getDefiningOp<Operator>(); last && last->use_empty())
    last->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
  return gradient;
}

static size_t countAxes(Value array) {
  return getShape(array).size() - llvm::count(getShape(array), 1);
}

FailureOr<SmallVector<Value>> mgb::differentiate(OpBuilder &builder,
                                                 ValueRange outputs,
                                                 ValueRange seeds,
                                                 ValueRange inputs) {
  Sweep sweep(builder);
  if (failed(sweep.activate(inputs)))
    return failure();
  for (auto [output, seed] : llvm::zip_equal(outputs, seeds))
    sweep.seed(output, seed);
  if (failed(sweep.run()))
    return failure();

  // A kernel lies where its last operator does, and the first to need a value
  // computes it. With the highest ranks first, a norm's row statistics fall to
  // the kernel that goes along rows, and not to the sums for its weights.
  auto order = llvm::to_vector(llvm::seq(inputs.size()));
  llvm::sort(order, [&](size_t lhs, size_t rhs) {
    return std::pair(countAxes(inputs[rhs]), lhs) <
           std::pair(countAxes(inputs[lhs]), rhs);
  });
  SmallVector<Value> gradients(inputs.size());
  for (size_t position : order)
    gradients[position] = sweep.finish(inputs[position]);
  return gradients;
}

/// The result of a call that `value` only shuffles there and back, or else
/// `value`.
static Value skipShufflesOfCall(Value value) {
  if (!value.getDefiningOp<DimshuffleOp>())
    return value;
  auto identity = llvm::to_vector(llvm::seq<int32_t>(getShape(value).size()));
  SmallVector<int32_t> axes = identity;
  Value source = value;
  while (auto shuffle = source.getDefiningOp<DimshuffleOp>()) {
    if (shuffle->hasAttr(kStopGradientAttrName))
      return value;
    SmallVector<int32_t> pattern = shuffle.getSourceAxes();
    for (int32_t &axis : axes)
      axis = axis == DimshuffleOp::kNewAxis ? axis : pattern[axis];
    source = shuffle.getInput();
  }
  bool isSame = source.getType() == value.getType() && axes == identity;
  return isSame && source.getDefiningOp<mgb::CallOp>() ? source : value;
}

void mgb::tidyGradients(Block &block) {
  for (OpOperand &result : block.getTerminator()->getOpOperands())
    result.set(skipShufflesOfCall(result.get()));
  eraseDeadOps(block);
}
