//===- Term.cpp - Elementwise formulas, written as C++ --------------------===//

#include "Term.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::terms;

Value TermBuilder::build(const Term &term, Type type) {
  if (term.value)
    return term.value;
  if (term.isLiteral())
    return getConstant(term.literal, type);
  return apply(term.mode,
               llvm::map_to_vector(term.operands, [&](const Term &operand) {
                 return build(operand, type);
               }));
}

Value TermBuilder::apply(Mode mode, ArrayRef<Value> operands) {
  for (const auto &[knownMode, knownOperands, result] : built) {
    if (knownMode == mode && ArrayRef(knownOperands) == operands)
      return result;
  }
  Value result = create(mode, operands,
                        ElemwiseOp::getModeInfo(mode).isPredicate
                            ? builder.getI1Type()
                            : getElementTypeOrSelf(operands.back()));
  built.push_back({mode, SmallVector<Value>(operands), result});
  return result;
}

Value TermBuilder::expand(Mode mode, ValueRange operands, Type type) {
  std::array<Term, 4> terms;
  for (auto [term, operand] : llvm::zip(terms, operands))
    term = Term(convert(operand, type));
  auto [x, y, z, w] = terms;
  return build(ElemwiseOp::define(mode, x, y, z, w), type);
}

Value TermBuilder::convert(Value value, Type elementType) {
  if (getElementTypeOrSelf(value) == elementType)
    return value;
  return TypeCvtOp::create(builder, loc, value, elementType);
}

Value TermBuilder::create(Mode mode, ArrayRef<Value> operands,
                          Type resultType) {
  return createInferred<ElemwiseOp>(builder, loc, resultType, mode, operands);
}

Value TermBuilder::getConstant(double literal, Type type) {
  TypedAttr value;
  if (isa<FloatType>(type))
    value = builder.getFloatAttr(type, literal);
  else
    value = builder.getIntegerAttr(type, APInt(type.getIntOrFloatBitWidth(),
                                               static_cast<int64_t>(literal),
                                               /*isSigned=*/true));
  Value &constant = constants[value];
  if (!constant)
    constant = SconstOp::create(builder, loc, value);
  return constant;
}
