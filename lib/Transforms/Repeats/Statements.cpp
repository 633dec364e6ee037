//===- Statements.cpp - Kernels and loops as forms with numbers -----------===//

#include "Statements.h"

#include "../Buffers.h"
#include "Mgb/Dialect/Ops.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// An operand as an optional slice of an optional part of the workspace.
struct Operand {
  explicit Operand(Value value);

  /// What may differ between turns, where it is a constant.
  SmallVector<OpFoldResult> getEntries();
  /// The operand with other `entries`, and any type.
  Value rebuild(ImplicitLocOpBuilder &builder, ArrayRef<OpFoldResult> entries);

  /// Null for a constant integer, which is the one entry.
  Value root;
  Value integer;
  memref::ViewOp part;
  memref::SubViewOp slice;
};

} // namespace

Operand::Operand(Value value) : root(value) {
  if (value.getType().isSignlessIntOrIndex() && !value.getType().isInteger(1) &&
      matchPattern(value, m_Constant())) {
    integer = std::exchange(root, {});
    return;
  }
  root = stripCasts(root);
  if (auto op = root.getDefiningOp<memref::SubViewOp>();
      op && op.getType().getRank() == op.getSourceType().getRank()) {
    slice = op;
    root = op.getSource();
  }
  part = root.getDefiningOp<memref::ViewOp>();
  if (part)
    root = part.getSource();
}

SmallVector<OpFoldResult> Operand::getEntries() {
  if (integer)
    return {integer};
  SmallVector<OpFoldResult> entries;
  if (part) {
    entries.push_back(part.getByteShift());
    entries.append(getMixedValues(part.getType().getShape(), part.getSizes(),
                                  part.getContext()));
  }
  if (slice) {
    entries.append(slice.getMixedOffsets());
    entries.append(slice.getMixedSizes());
  }
  return entries;
}

Value Operand::rebuild(ImplicitLocOpBuilder &builder,
                       ArrayRef<OpFoldResult> entries) {
  auto takeValue = [&] {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(),
                                           entries.consume_front());
  };
  auto take = [&](size_t count) {
    return std::exchange(entries, entries.drop_front(count)).take_front(count);
  };
  if (integer)
    return takeValue();
  Value buffer = root;
  if (part) {
    Value shift = takeValue();
    auto [shape, sizes] = decomposeMixedValues(take(part.getType().getRank()));
    buffer = memref::ViewOp::create(
        builder, cast<MemRefType>(part.getType().clone(shape)), buffer, shift,
        sizes);
  }
  if (!slice)
    return buffer;
  ArrayRef<OpFoldResult> offsets = take(slice.getType().getRank());
  // Upstream refuses a constant offset that only an empty slice can have.
  SmallVector<OpFoldResult> starts(offsets);
  for (auto [start, old] : llvm::zip_equal(starts, slice.getStaticOffsets())) {
    if (ShapedType::isDynamic(old))
      start = getValueOrCreateConstantIndexOp(builder, builder.getLoc(), start);
  }
  return memref::SubViewOp::create(builder, buffer, starts, entries,
                                   slice.getMixedStrides());
}

bool Forms::isStatement(Operation *op) {
  return isa<FusionOp, mgb::CallOp>(op) && op->getNumResults() == 0;
}

unsigned Forms::intern(std::vector<uintptr_t> key, Form form) {
  auto [entry, isNew] = known.try_emplace(std::move(key), forms.size());
  if (isNew)
    forms.push_back(std::move(form));
  return entry->second;
}

Statement Forms::describe(Operation *op) {
  std::vector<uintptr_t> key{
      kernels.try_emplace(op, kernels.size()).first->second + uintptr_t{1}};
  auto add = [&](auto handle) {
    key.push_back(reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer()));
  };
  // A call that fails names its place.
  if (isa<mgb::CallOp>(op))
    add(Attribute(op->getLoc()->findInstanceOf<FileLineColLoc>()));

  SmallVector<int64_t> numbers;
  for (Value value : op->getOperands()) {
    Operand operand(value);
    add(operand.root);
    key.push_back((operand.part ? 1 : 0) + (operand.slice ? 2 : 0));
    if (operand.slice) {
      for (OpFoldResult step : operand.slice.getMixedStrides())
        key.push_back(reinterpret_cast<uintptr_t>(step.getOpaqueValue()));
    }
    for (OpFoldResult entry : operand.getEntries()) {
      std::optional<int64_t> number = getConstantIntValue(entry);
      add(number ? Value() : cast<Value>(entry));
      if (number)
        numbers.push_back(*number);
    }
  }
  return {intern(std::move(key), {op, {}, numbers.size()}), numbers};
}

Statement Forms::describeLoop(int64_t turns, ArrayRef<Statement> first,
                              ArrayRef<Statement> second) {
  Form form{forms[first.front().form].op, {}, 0};
  SmallVector<int64_t> numbers{turns};
  SmallVector<int64_t> steps;
  for (auto [statement, next] : llvm::zip_equal(first, second)) {
    form.body.push_back(statement.form);
    numbers.append(statement.numbers);
    for (auto [from, to] : llvm::zip_equal(statement.numbers, next.numbers))
      steps.push_back(getStep(from, to));
  }
  numbers.append(steps);
  form.numNumbers = numbers.size();
  std::vector<uintptr_t> key{0};
  llvm::append_range(key, form.body);
  return {intern(std::move(key), std::move(form)), numbers};
}

static Value convert(ImplicitLocOpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<MemRefType>(type))
    return memref::CastOp::create(builder, type, value);
  return builder.createOrFold<arith::IndexCastOp>(type, value);
}

static void emitOp(ImplicitLocOpBuilder &builder, Operation *op,
                   ArrayRef<OpFoldResult> numbers) {
  SmallVector<Value> operands;
  for (Value value : op->getOperands()) {
    Operand operand(value);
    SmallVector<OpFoldResult> entries = operand.getEntries();
    for (OpFoldResult &entry : entries) {
      if (getConstantIntValue(entry))
        entry = numbers.consume_front();
    }
    operands.push_back(
        convert(builder, operand.rebuild(builder, entries), value.getType()));
  }
  builder.clone(*op)->setOperands(operands);
}

void Forms::emit(OpBuilder &outer, const Form &form,
                 ArrayRef<OpFoldResult> numbers) const {
  ImplicitLocOpBuilder builder(form.op->getLoc(), outer);
  if (form.body.empty())
    return emitOp(builder, form.op, numbers);

  auto getValue = [&](OpFoldResult number) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), number);
  };
  Value zero = getValue(builder.getIndexAttr(0));
  Value turns = getValue(numbers.consume_front());
  auto loop = scf::ForOp::create(builder, zero, turns,
                                 getValue(builder.getIndexAttr(1)));
  builder.setInsertionPointToStart(loop.getBody());
  SmallVector<OpFoldResult> current(numbers.take_front(numbers.size() / 2));
  for (auto [number, step] :
       llvm::zip_equal(current, numbers.take_back(current.size()))) {
    if (isZeroInteger(step))
      continue;
    Value distance = builder.createOrFold<arith::MulIOp>(loop.getInductionVar(),
                                                         getValue(step));
    number = builder.createOrFold<arith::AddIOp>(distance, getValue(number));
  }
  ArrayRef<OpFoldResult> rest = current;
  for (unsigned inner : form.body) {
    emit(builder, forms[inner], rest.take_front(forms[inner].numNumbers));
    rest = rest.drop_front(forms[inner].numNumbers);
  }
}

void Forms::emit(OpBuilder &builder, const Statement &statement) const {
  emit(builder, forms[statement.form],
       getAsIndexOpFoldResult(builder.getContext(), statement.numbers));
}
