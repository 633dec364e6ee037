//===- Modes.td - Elementwise and reduction modes ----------*- tablegen -*-===//
//
// The one table of modes. The enum, the verifier's rules, the decompositions
// and the reference all come from it. Numbers are stored in IR: never reuse one.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_DIALECT_MODES_TD
#define MGB_DIALECT_MODES_TD

include "mlir/IR/EnumAttr.td"

class Mgb_TypeSet<bit floatsArg, bit integersArg, bit boolArg, string text> {
  bit floats = floatsArg;
  bit integers = integersArg;
  bit bools = boolArg;
  string description = text;
}

defvar Floats = Mgb_TypeSet<1, 0, 0, "float">;
defvar Integers = Mgb_TypeSet<0, 1, 0, "integer">;
defvar Numbers = Mgb_TypeSet<1, 1, 0, "float or integer">;
defvar Bits = Mgb_TypeSet<0, 1, 1, "integer or bool">;
defvar AllTypes = Mgb_TypeSet<1, 1, 1, "any">;

class Mgb_Mode<int number, string name, int arityArg, Mgb_TypeSet typesArg,
               string formulaArg>
    : I32EnumAttrCase<name, number, !tolower(name)> {
  int arity = arityArg;
  Mgb_TypeSet types = typesArg;
  string formula = formulaArg;
  int cost = 0;
  string decomposition = "";
  bit isPredicate = 0;
  bit isStepwise = 0;
}

// A mode that targets implement. `cost` is roughly its vector instructions.
class Primitive<int number, string name, int arity, Mgb_TypeSet types,
                string formula, int costArg>
    : Mgb_Mode<number, name, arity, types, formula> {
  let cost = costArg;
}

// A mode defined by other modes. The definition is both the documentation and
// the C++ expression that --mgb-decompose follows.
class Composite<int number, string name, int arity, Mgb_TypeSet types,
                string formula, string definition>
    : Mgb_Mode<number, name, arity, types, formula> {
  let decomposition = definition;
}

// Yields true or false.
class Predicate { bit isPredicate = 1; }

// Stands for separate operations, so f16 and bf16 round after each.
class Stepwise { bit isStepwise = 1; }

defset list<Mgb_Mode> Mgb_Modes = {
  // MegEngine's.
  def : Composite<0, "RELU", 1, Numbers, "0 if x ≤ 0, else x",
      "where(x <= 0, 0, x)">;
  def : Primitive<1, "ABS", 1, Numbers, "magnitude of x", 1>;
  def : Primitive<2, "ACOS", 1, Floats, "arccos x", 25>;
  def : Primitive<3, "ASIN", 1, Floats, "arcsin x", 25>;
  def : Primitive<4, "CEIL", 1, Floats, "⌈x⌉", 1>;
  def : Primitive<5, "COS", 1, Floats, "cos x", 25>;
  def : Primitive<6, "EXP", 1, Floats, "e^x", 12>;
  def : Primitive<7, "EXPM1", 1, Floats, "e^x - 1", 30>;
  def : Primitive<8, "FLOOR", 1, Floats, "⌊x⌋", 1>;
  def : Primitive<9, "LOG", 1, Floats, "ln x", 20>;
  def : Primitive<10, "LOG1P", 1, Floats, "ln(1 + x)", 35>;
  def : Primitive<11, "NEGATE", 1, Numbers, "-x", 1>;
  def : Composite<12, "SIGMOID", 1, Floats, "σ(x) = 1 / (1 + e^-x)",
      "where(x < 0, exp(-abs(x)), 1) / (1 + exp(-abs(x)))">;
  def : Primitive<13, "SIN", 1, Floats, "sin x", 25>;
  def : Primitive<14, "TANH", 1, Floats, "tanh x", 20>;
  def : Composite<15, "ABS_GRAD", 2, Numbers, "y if x > 0, else -y",
      "where(x > 0, y, -y)">;
  def : Primitive<16, "ADD", 2, Numbers, "x + y", 1>;
  def : Primitive<17, "FLOOR_DIV", 2, Numbers,
      "⌊x / y⌋; for floats, the floor of the rounded quotient", 20>;
  def : Primitive<18, "MAX", 2, AllTypes, "the larger of x and y", 2>;
  def : Primitive<19, "MIN", 2, AllTypes, "the smaller of x and y", 2>;
  def : Primitive<20, "MOD", 2, Numbers,
      "remainder of x / y, with the sign of x for floats and of y for integers",
      25>;
  def : Primitive<21, "MUL", 2, Numbers, "x·y", 1>;
  def : Primitive<22, "POW", 2, Numbers,
      "x^y; an integer to a negative power is 0 unless x is ±1", 70>;
  def : Composite<23, "SIGMOID_GRAD", 2, Numbers,
      "x·(1 - x)·y, where x is the forward output", "x * (1 - x) * y">;
  def : Primitive<24, "SUB", 2, Numbers, "x - y", 1>;
  def : Composite<25, "SWITCH_GT0", 2, Numbers, "y if x > 0, else 0",
      "where(x > 0, y, 0)">;
  def : Composite<26, "TANH_GRAD", 2, Numbers,
      "(1 - x²)·y, where x is the forward output", "(1 - x) * (1 + x) * y">;
  def : Primitive<27, "TRUE_DIV", 2, Floats, "x / y", 6>;
  def : Composite<28, "LOG_SUM_EXP", 2, Floats, "ln(e^x + e^y)",
      "max(x, y) + log1p(exp(where(x == y, 0, -abs(x - y))))">;
  def : Primitive<29, "LT", 2, AllTypes, "x < y", 1>, Predicate;
  def : Primitive<30, "LEQ", 2, AllTypes, "x ≤ y", 1>, Predicate;
  def : Primitive<31, "EQ", 2, AllTypes, "x = y", 1>, Predicate;
  def : Primitive<32, "SHL", 2, Integers, "x·2^y, cut to the type's width", 3>;
  def : Primitive<33, "SHR", 2, Integers, "⌊x / 2^y⌋", 3>;
  def : Composite<34, "COND_LEQ_MOV", 3, Numbers, "z if x ≤ y, else 0",
      "where(x <= y, z, 0)">;
  def : Composite<35, "FUSE_MUL_ADD3", 3, Numbers, "x·y + z",
      "x * y + z">, Stepwise;
  def : Composite<36, "FUSE_MUL_ADD4", 4, Numbers, "x·y + z·w",
      "x * y + z * w">, Stepwise;
  def : Composite<37, "FUSE_ADD_RELU", 2, Numbers, "relu(x + y)",
      "relu(x + y)">, Stepwise;
  def : Composite<38, "FUSE_ADD_SIGMOID", 2, Floats, "σ(x + y)",
      "sigmoid(x + y)">, Stepwise;
  def : Composite<39, "FUSE_ADD_TANH", 2, Floats, "tanh(x + y)",
      "tanh(x + y)">, Stepwise;
  def : Composite<40, "FAST_TANH", 1, Floats, "x·(27 + x²) / (27 + 9x²)",
      "x * ((27 + min(x * x, 1e30)) / (27 + 9 * min(x * x, 1e30)))">;
  def : Composite<41, "FAST_TANH_GRAD", 2, Floats,
      "y·(x² - 9)² / (9·(x² + 3)²)",
      "y * (square((min(abs(x), 1e15) - 3) * (min(abs(x), 1e15) + 3) / (square(min(abs(x), 1e15)) + 3)) / 9)">;
  def : Primitive<42, "ROUND", 1, Floats,
      "nearest integer, ties away from zero", 4>;
  def : Primitive<43, "RMULH", 2, Integers,
      "⌊(x·y + 2^(k-1)) / 2^k⌋ for k value bits; MIN·MIN gives MAX", 10>;
  def : Primitive<44, "ATAN2", 2, Floats, "angle of the point (y, x)", 40>;
  def : Primitive<45, "ERF", 1, Floats, "erf x", 20>;
  def : Primitive<46, "ERFINV", 1, Floats, "erf⁻¹ x", 80>;
  def : Primitive<47, "ERFC", 1, Floats, "1 - erf x", 35>;
  def : Primitive<48, "ERFCINV", 1, Floats, "erfc⁻¹ x", 80>;
  def : Composite<49, "H_SWISH", 1, Floats, "x·min(max(x + 3, 0), 6) / 6",
      "x * hsigmoid(x)">;
  def : Composite<50, "H_SWISH_GRAD", 2, Floats,
      "0 if x < -3, y if x > 3, else y·(2x + 3) / 6",
      "where(x < -3, 0, where(x > 3, y, y * ((2 * x + 3) / 6)))">;
  def : Composite<51, "FUSE_ADD_H_SWISH", 2, Floats, "h_swish(x + y)",
      "hSwish(x + y)">, Stepwise;
  def : Primitive<52, "NOT", 1, Bits, "¬x, bit by bit", 1>;
  def : Primitive<53, "AND", 2, Bits, "x ∧ y, bit by bit", 1>;
  def : Primitive<54, "OR", 2, Bits, "x ∨ y, bit by bit", 1>;
  def : Primitive<55, "XOR", 2, Bits, "x ⊕ y, bit by bit", 1>;
  def : Composite<56, "SILU", 1, Floats, "x·σ(x)", "x * sigmoid(x)">;
  def : Composite<57, "SILU_GRAD", 2, Floats, "y·σ(x)·(1 + x·(1 - σ(x)))",
      "y * (sigmoid(x) * (1 + x * sigmoid(-x)))">;
  def : Composite<58, "GELU", 1, Floats,
      "x·Φ(x), with Φ the normal distribution function",
      "0.5 * x * erfc(x * -0.7071067811865476)">;
  def : Composite<59, "GELU_GRAD", 2, Floats, "y·(Φ(x) + x·e^(-x²/2) / √(2π))",
      "y * (0.5 * erfc(x * -0.7071067811865476) + x * exp(-0.5 * x * x) * 0.3989422804014327)">;
  def : Composite<60, "COND_LT_MOV", 3, Numbers, "z if x < y, else 0",
      "where(x < y, z, 0)">;
  def : Primitive<61, "NEQ", 2, AllTypes, "x ≠ y", 1>, Predicate;
  def : Composite<62, "ISNAN", 1, Floats, "x is NaN", "x != x">, Predicate;
  def : Composite<63, "ISINF", 1, Floats, "x = ±∞",
      "abs(x) == INFINITY">, Predicate;
  def : Primitive<64, "SINH", 1, Floats, "sinh x", 50>;
  def : Primitive<65, "COSH", 1, Floats, "cosh x", 40>;
  def : Primitive<66, "ASINH", 1, Floats, "arsinh x", 200>;
  def : Primitive<67, "ACOSH", 1, Floats, "arcosh x", 200>;
  def : Primitive<68, "ATANH", 1, Floats, "artanh x", 120>;
  def : Primitive<69, "TAN", 1, Floats, "tan x", 35>;
  def : Composite<70, "ASINH_GRAD", 2, Floats, "y / √(x² + 1)",
      "y / hypot(x, 1)">;
  def : Composite<71, "ACOSH_GRAD", 2, Floats, "y / √(x² - 1)",
      "y / (sqrt(abs(x) - 1) * sqrt(abs(x) + 1))">;
  def : Composite<72, "ATANH_GRAD", 2, Floats, "y / (1 - x²)",
      "y / (1 - x) / (1 + x)">;
  def : Composite<73, "PRELU", 2, Numbers, "x if x > 0, else x·y",
      "where(x > 0, x, x * y)">;
  def : Composite<74, "CLIP", 3, Numbers, "x held between y and z",
      "min(max(x, y), z)">;
  def : Composite<75, "PRELU_GRAD", 3, Floats, "y if x ≥ 0, else y·z",
      "where(x >= 0, y, y * z)">;
  def : Composite<76, "SOFTPLUS", 1, Floats, "ln(1 + e^x)",
      "max(x, 0) + log1p(exp(-abs(x)))">;
  def : Composite<77, "SOFTPLUS_GRAD", 2, Floats, "y·σ(x)", "y * sigmoid(x)">;
  def : Composite<78, "RELU6", 1, Numbers, "x held between 0 and 6",
      "min(max(x, 0), 6)">;
  def : Composite<79, "RELU6_GRAD", 2, Floats, "0 if x ≤ 0 or x ≥ 6, else y",
      "where(x <= 0, 0, where(x >= 6, 0, y))">;
  def : Composite<80, "HSIGMOID", 1, Floats,
      "0 if x ≤ -3, 1 if x ≥ 3, else (x + 3) / 6", "min(max(x + 3, 0), 6) / 6">;
  def : Composite<81, "HSIGMOID_GRAD", 2, Floats,
      "0 if x ≤ -3 or x ≥ 3, else y / 6", "where(abs(x) >= 3, 0, y / 6)">;
  def : Composite<82, "LOGSIGMOID", 1, Floats, "ln σ(x)",
      "min(x, 0) - log1p(exp(-abs(x)))">;
  def : Primitive<83, "SQRT", 1, Floats, "√x", 9>;
  def : Composite<84, "SQUARE", 1, Numbers, "x²", "x * x">;
  def : Composite<85, "SIGN", 1, Numbers, "-1, 0 or 1; NaN gives NaN",
      "where(x > 0, 1, where(x < 0, -1, where(x == 0, 0, x)))">;

  // Added for NumPy, PyTorch and ONNX.
  def : Primitive<1000, "SELECT", 3, AllTypes, "y if x, else z; x is a bool",
      1>;
  def : Composite<1001, "RSQRT", 1, Floats, "1 / √x", "1 / sqrt(x)">;
  def : Primitive<1002, "EXP2", 1, Floats, "2^x", 12>;
  def : Primitive<1003, "LOG2", 1, Floats, "log₂ x", 30>;
  def : Primitive<1004, "LOG10", 1, Floats, "log₁₀ x", 30>;
  def : Primitive<1005, "ATAN", 1, Floats, "arctan x", 30>;
  def : Primitive<1006, "CBRT", 1, Floats, "∛x", 120>;
  def : Primitive<1007, "HYPOT", 2, Floats, "√(x² + y²)", 40>;
  def : Primitive<1008, "TRUNC", 1, Floats, "x rounded towards zero", 1>;
  def : Primitive<1009, "ROUND_EVEN", 1, Floats,
      "nearest integer, ties to even", 1>;
  def : Primitive<1010, "COPYSIGN", 2, Floats, "x with the sign of y", 1>;
  def : Composite<1011, "FMAX", 2, Floats, "max, but a number beats NaN",
      "where(x != x, y, where(y > x, y, x))">;
  def : Composite<1012, "FMIN", 2, Floats, "min, but a number beats NaN",
      "where(x != x, y, where(y < x, y, x))">;
  def : Primitive<1013, "FLOOR_DIVIDE", 2, Floats,
      "NumPy's x // y: the floor of the exact quotient", 45>;
  def : Primitive<1014, "REMAINDER", 2, Floats,
      "NumPy's x % y, with the sign of y", 30>;
  def : Primitive<1015, "GT", 2, AllTypes, "x > y", 1>, Predicate;
  def : Primitive<1016, "GEQ", 2, AllTypes, "x ≥ y", 1>, Predicate;
  def : Composite<1017, "ISFINITE", 1, Floats, "x is neither NaN nor ±∞",
      "abs(x) < INFINITY">, Predicate;
  def : Primitive<1018, "SIGNBIT", 1, Floats, "the sign bit of x is set",
      1>, Predicate;
  def : Primitive<1019, "TRUNC_DIV", 2, Integers, "x / y rounded towards zero",
      15>;
  def : Primitive<1020, "TRUNC_MOD", 2, Integers,
      "remainder of x / y, with the sign of x", 15>;
}

def Mgb_ModeAttr : I32EnumAttr<"Mode", "elementwise mode", Mgb_Modes> {
  let cppNamespace = "::mlir::mgb";
}

def Mgb_ReduceModeAttr : I32EnumAttr<"ReduceMode", "reduction mode", [
    I32EnumAttrCase<"SUM", 0, "sum">,
    I32EnumAttrCase<"SUM_SQR", 1, "sum_sqr">,
    I32EnumAttrCase<"PRODUCT", 2, "product">,
    I32EnumAttrCase<"MIN", 3, "min">,
    I32EnumAttrCase<"MAX", 4, "max">,
    I32EnumAttrCase<"MEAN", 5, "mean">,
    I32EnumAttrCase<"ARGMIN", 1000, "argmin">,
    I32EnumAttrCase<"ARGMAX", 1001, "argmax">]> {
  let cppNamespace = "::mlir::mgb";
}

#endif // MGB_DIALECT_MODES_TD
