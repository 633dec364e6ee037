//===- Powers.cpp - Float powers ------------------------------------------===//

#include "InlineMath.h"

#include "Bodies.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::mgb {

/// Constant exponents up to this, in steps of a half, become multiplications.
static constexpr double kMaxMultipliedExponent = 16;

static std::optional<double> getMultipliedExponent(Expr y) {
  std::optional<double> exponent = y.getConstant();
  if (!exponent || std::abs(*exponent) > kMaxMultipliedExponent ||
      std::trunc(2 * *exponent) != 2 * *exponent)
    return std::nullopt;
  return exponent;
}

/// Unlike sqrt, a root by pow takes no notice of the sign of zero and infinity.
static Expr prepareBase(Expr x, double y) {
  return std::trunc(y) == y ? x : select(x == -kInfinity, kInfinity, x + 0);
}

static Expr square(Expr x) { return x * x; }
static Pair square(Pair x) {
  auto [high, low] = exactProduct(x.high, x.high);
  return {high, mulAdd(x.high + x.high, x.low, low, Fma::Yes)};
}

/// x^n from `xSquared`, for n of 2 or more, by squaring and multiplying.
template <typename Number>
static Number wholePower(Expr x, Number xSquared, int n) {
  Number even = n < 4 ? xSquared : square(wholePower(x, xSquared, n / 2));
  return n % 2 == 0 ? even : even * x;
}

/// x^y, rounded after each step. 2 y is an integer other than 0.
static Expr plainPower(Expr x, double y) {
  if (y < 0)
    return 1 / plainPower(x, -y);
  int n = static_cast<int>(y);
  if (n == 0)
    return sqrt(x);
  Expr whole = n == 1 ? x : wholePower(x, x * x, n);
  return n == y ? whole : whole * sqrt(x);
}

/// The same with the rounding errors. `y` is not 1 or -1.
static Pair precisePower(Expr x, double y) {
  if (y < 0)
    return divide(1, precisePower(x, -y));
  int n = static_cast<int>(y);
  if (n < 2)
    return n == 0 ? squareRoot(x) : squareRoot(x) * x;
  Pair whole = wholePower(x, exactProduct(x, x), n);
  return n == y ? whole : whole * squareRoot(x);
}

/// Pairs need room below and above them, and get the library elsewhere.
static InlineResult powerF64(Expr x, double y) {
  Expr a = abs(x);
  double limit = std::exp2(std::floor(900 / std::max(std::abs(y), 1.0)));
  Pair power = precisePower(x, y);
  return {select(a == 0, power.high, power.round()),
          (a > limit) | ((a < 1 / limit) & (a > 0))};
}

Expr emitFloatPow(Expr x, Expr y) {
  std::optional<double> exponent = getMultipliedExponent(y);
  if (!exponent)
    return x.apply<math::PowFOp>(y);
  if (exponent == 0)
    return x.constant(1);

  // The first round once. The second round twice, which f32's bound allows.
  if (llvm::is_contained({-1.0, 0.5, 1.0, 2.0}, *exponent) ||
      (!x.isF64() && llvm::is_contained({-0.5, 1.5, 3.0, 4.0}, *exponent)))
    return plainPower(prepareBase(x, *exponent), *exponent);
  if (x.isF64())
    return x.apply<math::PowFOp>(y);
  Expr wide =
      convertFloat(prepareBase(x, *exponent), x.getBuilder().getF64Type());
  return convertFloat(plainPower(wide, *exponent), x.getElementType());
}

static Expr isInteger(Expr x) { return x.apply<math::RoundEvenOp>() == x; }

/// |x|^y = exp(y log |x|). What is not finite goes to the library, and so do
/// f64 results beyond e^±256, which would magnify the logarithm's error.
InlineResult InlineMath::powByLogarithm(Expr x, Expr y) const {
  Expr isZero = x == 0;
  Expr a = select(isZero, 1, abs(x));
  // LLVM folds and hoists plain arithmetic, but not AVX-512's instructions.
  Octaves octaves = x.isUniform() ? splitOctavesByBits(a) : splitOctaves(a);
  Pair logarithm = halfLog(octaves) * (y + y);
  Expr powerOfZero = select(y > 0, 0, select(y < 0, kInfinity, y.constant(1)));
  Expr size = select(isZero, powerOfZero, exp(logarithm));

  // This depends on y alone, so it usually leaves the loop.
  Expr isWhole = isInteger(y);
  Expr isOdd = isWhole & ~isInteger(y * 0.5);
  Expr power = withSignFlippedBy(size, select(isOdd, x, 0));
  Expr isUndefined = (x < 0) & ~isWhole;
  return {select(isUndefined, std::nan(""), power),
          ~(abs(logarithm.high) < (x.isF64() ? 256 : 120))};
}

InlineResult InlineMath::pow(Expr x, Expr y) const {
  // With both constant this is folded, and must give the general case's bits.
  if (x.getConstant() == 2 && !y.getConstant())
    return exp2(y);
  std::optional<double> exponent = getMultipliedExponent(y);
  if (x.isF64() && exponent && !llvm::is_contained({-1.0, 0.0, 1.0}, *exponent))
    return powerF64(prepareBase(x, *exponent), *exponent);
  return powByLogarithm(x, y);
}

} // namespace mlir::mgb
