//===- ModeRules.cpp - Each mode's gradient -------------------------------===//
//
// A rule is differentiated in turn for higher derivatives. So a special case
// replaces only what would be NaN: `where(x == 0, 0, x * d)` has a wrong slope.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

#include <numbers>

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::terms;

Term terms::withStrongZero(Arg factor, Arg product) {
  return where((factor == 0) & isNaN(product), 0, product);
}

/// For the operand `own` of a maximum or minimum. A tie shares the gradient.
static Term share(Arg g, Arg own, Arg other, Arg loses) {
  return where(own == other, 0.5 * g, where(loses, 0, g));
}

ModeRule terms::getModeRule(Mode mode, Arg g, Arg r, Arg x, Arg y) {
  using namespace std::numbers;
  using enum Mode;
  using enum ModeRule::Kind;
  auto of = [](Mode mode, const auto &...operands) {
    return Term(mode, {operands...});
  };

  // With no default, the compiler names a mode that is missing.
  switch (mode) {
  case ADD:
    return {Passes, {g, g}};
  case SUB:
    return {Passes, {g, -g}};
  case NEGATE:
    return {Passes, {-g}};
  case MUL:
    return {Scales, {g * y, g * x}};
  case SQUARE:
    return {Scales, {2 * g * x}};
  case TRUE_DIV:
    // Reading r would have a norm store it, for the sake of one other kernel.
    return {Curves, {g / y, -(g / y * x / y)}};
  case MOD:
  case REMAINDER:
    return {Curves, {g, g * of(ROUND_EVEN, (r - x) / y)}};

  case SELECT:
    return {Selects, {0, where(x, g, 0), where(x, 0, g)}};
  case MAX:
    return {Selects, {share(g, x, y, x < y), share(g, x, y, y < x)}};
  case MIN:
    return {Selects, {share(g, x, y, y < x), share(g, x, y, x < y)}};
  case ABS:
    return {Selects, {where(x == 0, 0, of(ABS_GRAD, x, g))}};
  case COPYSIGN:
    return {Selects, {where(of(SIGNBIT, x) == of(SIGNBIT, y), g, -g)}};
  case RELU:
    return {Selects, {of(SWITCH_GT0, r, g)}};
  case RELU6:
    return {Selects, {of(RELU6_GRAD, x, g)}};
  case HSIGMOID:
    return {Selects, {of(HSIGMOID_GRAD, x, g)}};
  case PRELU:
    return {Curves, {of(PRELU_GRAD, x, g, y), where(x > 0, 0, g * x)}};

  case SQRT:
    return {Curves, {0.5 * g / r}};
  case RSQRT:
    return {Curves, {-0.5 * g * r / x}};
  case CBRT:
    return {Curves, {g / (3 * r * r)}};
  case HYPOT:
    return {Curves,
            {g * withStrongZero(x, x / r), g * withStrongZero(y, y / r)}};
  case POW:
    return {Curves,
            {g * withStrongZero(y, y * of(POW, x, y - 1)),
             g * withStrongZero(r, r * of(LOG, x))}};

  case EXP:
    return {Curves, {g * r}};
  case EXP2:
    return {Curves, {g * (r * ln2)}};
  case EXPM1:
    return {Curves, {g * exp(x)}};
  case LOG:
    return {Curves, {g / x}};
  case LOG2:
    return {Curves, {g / x * log2e}};
  case LOG10:
    return {Curves, {g / x * log10e}};
  case LOG1P:
    return {Curves, {g / (1 + x)}};
  case LOG_SUM_EXP: {
    Term gap = where((x == y) & of(ISINF, x), 0, x - y);
    return {Curves, {g * sigmoid(gap), g * sigmoid(-gap)}};
  }

  case SIN:
    return {Curves, {g * of(COS, x)}};
  case COS:
    return {Curves, {-g * of(SIN, x)}};
  case TAN:
    return {Curves, {g * (1 + r * r)}};
  case ASIN:
    return {Curves, {g / sqrt((1 - x) * (1 + x))}};
  case ACOS:
    return {Curves, {-g / sqrt((1 - x) * (1 + x))}};
  case ATAN:
    return {Curves, {g / (1 + x * x)}};
  case ATAN2: {
    Term radius = hypot(x, y);
    return {Curves, {g * (y / radius / radius), -g * (x / radius / radius)}};
  }
  case SINH:
    return {Curves, {g * of(COSH, x)}};
  case COSH:
    return {Curves, {g * of(SINH, x)}};
  case TANH:
    return {Curves, {of(TANH_GRAD, r, g)}};
  case ASINH:
    return {Curves, {of(ASINH_GRAD, x, g)}};
  case ACOSH:
    return {Curves, {of(ACOSH_GRAD, x, g)}};
  case ATANH:
    return {Curves, {of(ATANH_GRAD, x, g)}};

  case ERF:
    return {Curves, {g * (2 * inv_sqrtpi * exp(-(x * x)))}};
  case ERFC:
    return {Curves, {g * (-2 * inv_sqrtpi * exp(-(x * x)))}};
  case ERFINV:
    return {Curves, {g * (0.5 / inv_sqrtpi * exp(r * r))}};
  case ERFCINV:
    return {Curves, {g * (-0.5 / inv_sqrtpi * exp(r * r))}};

  case SIGMOID:
    return {Curves, {of(SIGMOID_GRAD, r, g)}};
  case LOGSIGMOID:
    return {Curves, {of(SOFTPLUS_GRAD, -x, g)}};
  case SOFTPLUS:
    return {Curves, {of(SOFTPLUS_GRAD, x, g)}};
  case SILU:
    return {Curves, {of(SILU_GRAD, x, g)}};
  case GELU:
    return {Curves, {of(GELU_GRAD, x, g)}};
  case H_SWISH:
    return {Curves, {of(H_SWISH_GRAD, x, g)}};
  case FAST_TANH:
    return {Curves, {of(FAST_TANH_GRAD, x, g)}};

  case CLIP:
  case FMAX:
  case FMIN:
  case SWITCH_GT0:
  case COND_LEQ_MOV:
  case COND_LT_MOV:
  case FUSE_MUL_ADD3:
  case FUSE_MUL_ADD4:
  case FUSE_ADD_RELU:
  case FUSE_ADD_SIGMOID:
  case FUSE_ADD_TANH:
  case FUSE_ADD_H_SWISH:
  case ABS_GRAD:
  case ACOSH_GRAD:
  case ASINH_GRAD:
  case ATANH_GRAD:
  case FAST_TANH_GRAD:
  case GELU_GRAD:
  case H_SWISH_GRAD:
  case HSIGMOID_GRAD:
  case PRELU_GRAD:
  case RELU6_GRAD:
  case SIGMOID_GRAD:
  case SILU_GRAD:
  case SOFTPLUS_GRAD:
  case TANH_GRAD:
    return {Defined};

  // Steps, which are flat wherever they have a slope.
  case CEIL:
  case FLOOR:
  case TRUNC:
  case ROUND:
  case ROUND_EVEN:
  case FLOOR_DIV:
  case FLOOR_DIVIDE:
  case SIGN:
  case LT:
  case LEQ:
  case GT:
  case GEQ:
  case EQ:
  case NEQ:
  case ISNAN:
  case ISINF:
  case ISFINITE:
  case SIGNBIT:
  // These take no floats.
  case NOT:
  case AND:
  case OR:
  case XOR:
  case SHL:
  case SHR:
  case RMULH:
  case TRUNC_DIV:
  case TRUNC_MOD:
    return {Selects};
  }
  llvm_unreachable("the verifier rejects unknown modes");
}
