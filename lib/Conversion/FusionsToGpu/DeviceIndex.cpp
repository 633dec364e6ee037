//===- DeviceIndex.cpp - Index arithmetic in a GPU kernel -----------------===//

#include "DeviceIndex.h"

#include "Mgb/Analysis/Access.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::mgb;

Value DeviceIndex::get(Operand operand) {
  if (!operand.value)
    return arith::ConstantOp::create(
        builder,
        builder.getIntegerAttr(
            type, APInt(64, operand.number).sextOrTrunc(type.getWidth())));
  if (!operand.value.getType().isIndex())
    return operand.value;
  Value &value = imported[operand.value];
  if (!value)
    value = host.builder.createOrFold<arith::IndexCastOp>(type, operand.value);
  return value;
}

Value DeviceIndex::compare(arith::CmpIPredicate predicate, Operand x,
                           Operand y) {
  Value lhs = get(x);
  return builder.createOrFold<arith::CmpIOp>(predicate, lhs, get(y));
}

Value DeviceIndex::getQuotient(Value x, Value divisor) {
  // Every backend multiplies by the reciprocal of a constant.
  if (std::optional<int64_t> known = getConstantIntValue(divisor))
    return apply<arith::DivUIOp>(x, std::max<int64_t>(*known, 1));
  auto [multiplier, shift] = host.getReciprocal(divisor, type.getWidth());
  Value high =
      arith::MulUIExtendedOp::create(builder, x, get(multiplier)).getHigh();
  return apply<arith::ShRUIOp>(add(high, x), shift);
}

DeviceIndex::Division DeviceIndex::divide(Value x, Value divisor) {
  if (isOneInteger(divisor))
    return {x, get(0)};
  Value quotient = getQuotient(x, divisor);
  return {quotient, sub(x, mul(quotient, divisor))};
}

DeviceIndex::Division DeviceIndex::split(Value x, Value powerOf2) {
  return {apply<arith::ShRUIOp>(x, host.ceilLog2(powerOf2)),
          bitAnd(x, sub(powerOf2, 1))};
}

Value DeviceIndex::expand(const Polynomial &expr, ArrayRef<Value> dims) {
  auto expandAtom = [&](AffineExpr atom) {
    if (auto dim = dyn_cast<AffineDimExpr>(atom))
      return dims[dim.getPosition()];
    // For a negative x, floor(x / y) is ~(~x / y).
    auto quotient = cast<AffineBinaryOpExpr>(atom);
    Value x = expand(Polynomial(quotient.getLHS()), dims);
    Value sign = apply<arith::ShRSIOp>(x, type.getWidth() - 1);
    return bitXor(getQuotient(bitXor(x, sign), host.get(quotient.getRHS())),
                  sign);
  };

  // Each product of varying atoms gets one coefficient from the host.
  using Atoms = SmallVector<AffineExpr, 2>;
  SmallVector<std::pair<Atoms, Polynomial>> products;
  for (Polynomial::Term term : expr.getTerms()) {
    Atoms varying = llvm::filter_to_vector<2>(
        term.atoms, [](AffineExpr atom) { return getDimMask(atom) != 0; });
    llvm::erase_if(term.atoms,
                   [](AffineExpr atom) { return getDimMask(atom) != 0; });
    auto *product = llvm::find_if(
        products, [&](const auto &entry) { return entry.first == varying; });
    if (product == products.end())
      product = &products.emplace_back(varying, 0);
    product->second = product->second + Polynomial(std::move(term));
  }

  Value sum = get(0);
  for (const auto &[atoms, coefficient] : products) {
    Value product = get(host.get(coefficient.toExpr(builder.getContext())));
    for (AffineExpr atom : atoms)
      product = mul(expandAtom(atom), product);
    sum = add(product, sum);
  }
  return sum;
}
