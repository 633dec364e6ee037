//===- CBuilder.cpp - C's types and operators, as EmitC ops ---------------===//

#include "CBuilder.h"

#include "Expressions.h"
#include "Mgb/Dialect/Types.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>

using namespace mlir;
using namespace mlir::mgb;

static Type getVectorType(VectorType vector) {
  Type lane = getCType(vector.getElementType());
  if (!lane || lane.isInteger(1) || vector.getRank() != 1 ||
      vector.isScalable() || !llvm::isPowerOf2_64(vector.getNumElements()))
    return {};
  std::string name = lane.isF32() ? "float" : "double";
  if (auto integer = dyn_cast<IntegerType>(lane))
    name = llvm::formatv("{0}int{1}_t", integer.isUnsigned() ? "u" : "",
                         integer.getWidth());
  return emitc::OpaqueType::get(
      vector.getContext(),
      llvm::formatv("mgb_vector<{0}, {1}>", name, vector.getNumElements())
          .str());
}

Type mgb::getCType(Type type) {
  MLIRContext *context = type.getContext();
  if (auto vector = dyn_cast<VectorType>(type))
    return getVectorType(vector);
  if (type.isF32() || type.isF64() || type.isSignlessInteger(1))
    return type;
  if (type.isIndex())
    return IntegerType::get(context, 64, IntegerType::Signed);
  if (isHalfFloat(type))
    return IntegerType::get(context, 16, IntegerType::Unsigned);
  for (unsigned width : {8, 16, 32, 64})
    if (type.isInteger(width))
      return IntegerType::get(context, width, IntegerType::Unsigned);
  return {};
}

Type CBuilder::getOpaqueType(StringRef name) {
  return emitc::OpaqueType::get(getContext(), name);
}

Value CBuilder::literal(Type type, const Twine &text) {
  return emitc::LiteralOp::create(*this, type, text.str());
}

static std::string spell(IntegerType type, const APInt &number) {
  unsigned width = type.getWidth();
  if (width == 1)
    return number.isZero() ? "false" : "true";
  if (type.isSigned() && number.isMinSignedValue() && width >= 32)
    return "(-" + toString(~number, 10, /*Signed=*/true) + " - 1)";
  if (type.isSigned())
    return toString(number, 10, /*Signed=*/true);
  bool isLarge = number.getActiveBits() > 24;
  return toString(number, isLarge ? 16 : 10, /*Signed=*/false,
                  /*formatAsCLiteral=*/true) +
         (width == 64   ? "ull"
          : width == 32 ? "u"
                        : "");
}

Value CBuilder::integer(Type type, const APInt &number) {
  Value value = literal(type, spell(cast<IntegerType>(type), number));
  integers[value] = number;
  return value;
}

Value CBuilder::index(int64_t number) {
  return integer(getCType(getIndexType()),
                 APInt(64, number, /*isSigned=*/true));
}

Value CBuilder::floating(Type type, const APFloat &number) {
  APInt bits = number.bitcastToAPInt();
  if (isa<IntegerType>(type))
    return integer(type, bits);
  if (number.isNaN())
    return literal(type,
                   llvm::formatv("mgb_from_bits{0}({1:x}u)", bits.getBitWidth(),
                                 bits.getZExtValue()));
  std::string text = type.isF32() ? "INFINITY" : "(double)INFINITY";
  if (number.isFinite()) {
    // These are the fewest digits that give the number back.
    std::array<char, 32> digits;
    char *end = type.isF32() ? std::to_chars(digits.begin(), digits.end(),
                                             abs(number).convertToFloat())
                                   .ptr
                             : std::to_chars(digits.begin(), digits.end(),
                                             abs(number).convertToDouble())
                                   .ptr;
    text.assign(digits.begin(), end);
    text += llvm::all_of(text, llvm::isDigit) ? ".0" : "";
    text += type.isF32() ? "f" : "";
  }
  return literal(type, number.isNegative() ? "(-" + text + ")" : text);
}

std::optional<APInt> CBuilder::getInteger(Value value) const {
  auto entry = integers.find(value);
  return entry == integers.end() ? std::nullopt : std::optional(entry->second);
}

Value CBuilder::convert(Value value, Type type) {
  if (value.getType() == type)
    return value;
  std::optional<APInt> number = getInteger(value);
  if (number && isa<IntegerType>(type) && !type.isInteger(1)) {
    unsigned width = type.getIntOrFloatBitWidth();
    return integer(type, value.getType().isSignedInteger()
                             ? number->sextOrTrunc(width)
                             : number->zextOrTrunc(width));
  }
  // A way back from a type that is no narrower changes nothing.
  if (auto earlier = value.getDefiningOp<emitc::CastOp>();
      earlier && earlier.getSource().getType() == type &&
      isa<IntegerType>(type) && isa<IntegerType>(value.getType()) &&
      value.getType().getIntOrFloatBitWidth() >= type.getIntOrFloatBitWidth())
    return earlier.getSource();
  return emitc::CastOp::create(*this, type, value);
}

Value CBuilder::asSigned(Value value) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  if (width > 1)
    return convert(value, getIntegerType(width, /*isSigned=*/true));
  Type type = getIntegerType(32, /*isSigned=*/true);
  return emitc::UnaryMinusOp::create(*this, type, convert(value, type));
}

Value CBuilder::asUnsigned(Value value) {
  // C would promote a narrower type to `int`, whose products can overflow.
  unsigned width = std::max(value.getType().getIntOrFloatBitWidth(), 32U);
  return convert(value, getIntegerType(width, /*isSigned=*/false));
}

Value CBuilder::resize(Value value, Type type) {
  Type from = value.getType();
  if (type.isInteger(1) && from != type)
    value = binary<emitc::BitwiseAndOp>(
        value, integer(from, APInt(from.getIntOrFloatBitWidth(), 1)));
  return convert(value, type);
}

Value CBuilder::compare(emitc::CmpPredicate predicate, Value lhs, Value rhs) {
  return emitc::CmpOp::create(*this, getI1Type(), predicate, lhs, rhs);
}

Value CBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  return emitc::ConditionalOp::create(*this, ifTrue.getType(), condition,
                                      ifTrue, ifFalse);
}

Value CBuilder::addIndices(Value lhs, Value rhs) {
  std::optional<APInt> x = getInteger(lhs), y = getInteger(rhs);
  if (x && y)
    return integer(lhs.getType(), *x + *y);
  if (x && x->isZero())
    return rhs;
  return y && y->isZero() ? lhs : binary<emitc::AddOp>(lhs, rhs);
}

Value CBuilder::multiplyIndices(Value lhs, Value rhs) {
  std::optional<APInt> x = getInteger(lhs), y = getInteger(rhs);
  if (x && y)
    return integer(lhs.getType(), *x * *y);
  if ((x && x->isOne()) || (y && y->isZero()))
    return rhs;
  if ((y && y->isOne()) || (x && x->isZero()))
    return lhs;
  return binary<emitc::MulOp>(lhs, rhs);
}

Value CBuilder::evaluate(Type type, const Twine &function,
                         ValueRange operands) {
  return markPure(call(type, function, operands).front());
}

ValueRange CBuilder::call(TypeRange types, const Twine &function,
                          ValueRange operands) {
  return emitc::CallOpaqueOp::create(*this, types, function.str(), operands)
      .getResults();
}

void CBuilder::statement(const Twine &format, ValueRange operands) {
  emitc::VerbatimOp::create(*this, getStringAttr(format), operands);
}

emitc::IfOp CBuilder::branch(Value condition, bool withElse) {
  auto op = emitc::IfOp::create(*this, condition, withElse);
  for (Region *region : op.getRegions())
    if (!region->empty())
      emitc::IfOp::ensureTerminator(*region, *this, getLoc());
  return op;
}

Value CBuilder::variable(Type type) {
  return emitc::VariableOp::create(*this, emitc::LValueType::get(type),
                                   emitc::OpaqueAttr::get(getContext(), ""));
}

Value CBuilder::element(Value array, Value position) {
  Type type = isa<emitc::ArrayType>(array.getType())
                  ? cast<emitc::ArrayType>(array.getType()).getElementType()
                  : cast<emitc::PointerType>(array.getType()).getPointee();
  return emitc::SubscriptOp::create(*this, emitc::LValueType::get(type), array,
                                    position);
}

Value CBuilder::load(Value place) {
  return emitc::LoadOp::create(
      *this, cast<emitc::LValueType>(place.getType()).getValueType(), place);
}

void CBuilder::assign(Value place, Value value) {
  emitc::AssignOp::create(*this, place, value);
}
