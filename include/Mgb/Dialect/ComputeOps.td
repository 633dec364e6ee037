//===- ComputeOps.td - Operators that make new values ------*- tablegen -*-===//

#ifndef MGB_DIALECT_COMPUTEOPS_TD
#define MGB_DIALECT_COMPUTEOPS_TD

include "Mgb/Dialect/Modes.td"
include "Mgb/Dialect/OpBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

def Mgb_SconstOp : Mgb_Op<"sconst", [
    ConstantLike, Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "A scalar constant";
  let description = [{
    ```mlir
    func.func @constants() -> (f32, ui8, i1) {
      %half = mgb.sconst 0.5 : f32
      %bright = mgb.sconst 200 : ui8
      %yes = mgb.sconst true
      return %half, %bright, %yes : f32, ui8, i1
    }
    ```
  }];

  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs Mgb_Element:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Mgb_ElemwiseOp : Mgb_OperatorOp<"Elemwise", ["addRequirements"]> {
  let summary = "Applies a mode to each element of its broadcast operands";
  let description = [{
    Operands broadcast as in NumPy, but only a static 1 stretches. They share
    one element type, apart from the condition of `select`, and the result has
    it too. A predicate (marked ?) may give `i1` in place of 0 and 1.

    ```mlir
    func.func @scale(%x: tensor<?x5xf32>, %k: tensor<5xf32>) -> tensor<?x5xf32> {
      %0 = mgb.Elemwise mul %x, %k
          : (tensor<?x5xf32>, tensor<5xf32>) -> tensor<?x5xf32>
      return %0 : tensor<?x5xf32>
    }
    ```

    The operands are x, y, z and w. In a `_grad` mode, x is the forward input
    unless the table says otherwise, and y is the incoming gradient. A mode with
    a definition gives exactly that expression's bits. In `f16` and `bf16` the
    expression is computed in `f32` and rounded once, except that a `fuse_` mode
    rounds after each of the operations that it stands for.

    | Number | Mode | Operands | Types | Meaning | Definition |
    |---|---|---|---|---|---|
}] # !interleave(!foreach(m, Mgb_Modes,
      "    | " # m.value # " | `" # m.str # "`" # !if(m.isPredicate, " ?", "")
      # " | " # m.arity # " | " # m.types.description # " | " # m.formula
      # " | " # !if(!empty(m.decomposition), "", "`" # m.decomposition # "`")
      # " |"), "\n");

  let arguments = (ins Mgb_ModeAttr:$mode, Variadic<Mgb_Array>:$inputs);
  let results = (outs Mgb_Array:$result);
  let assemblyFormat = [{
    $mode $inputs attr-dict `:` functional-type($inputs, $result)
  }];

  let extraClassDeclaration = [{
    static const ModeInfo &getModeInfo(Mode mode);
    const ModeInfo &getModeInfo() { return getModeInfo(getMode()); }

    /// The element type that the mode computes on.
    Type getOperandElementType() {
      return getElementTypeOrSelf(getInputs().back());
    }

    /// The definition of a composite mode, over any type that has the operators
    /// and functions that the table uses. A default `Term` for a primitive.
    template <typename Term>
    static Term define(Mode mode, Term x, Term y, Term z, Term w) {
      switch (mode) {
  }] # !interleave(!foreach(m,
        !filter(m, Mgb_Modes, !not(!empty(m.decomposition))),
        "case Mode::" # m.symbol # ": return " # m.decomposition # ";"), "\n")
  # [{
      default: return Term();
      }
    }
  }];

  let extraClassDefinition = operatorDefinitions # [{
    const ModeInfo &$cppClass::getModeInfo(Mode mode) {
      switch (mode) {
  }] # !interleave(!foreach(m, Mgb_Modes,
        "case Mode::" # m.symbol # ": { static constexpr ModeInfo info{"
        # !interleave([m.arity, m.cost, m.types.floats, m.types.integers,
                       m.types.bools, m.isPredicate,
                       !not(!empty(m.decomposition)), m.isStepwise], ", ")
        # ", \"" # m.types.description # "\"}; return info; }"), "\n")
  # [{
      }
      llvm_unreachable("the verifier rejects unknown modes");
    }
  }];
}

def Mgb_TypeCvtOp : Mgb_OperatorOp<"TypeCvt"> {
  let summary = "Converts each element to another type";
  let description = [{
    A float becomes an integer by truncating and saturating, with NaN giving 0.
    Integers wrap. Anything becomes a bool by `x != 0`. A float is rounded once,
    to nearest even; an integer becomes `bf16` by way of `f32`.

    MegEngine keeps buffers signless, and states signedness here: `idtype` is
    the source's type, and `dtype` the result's number (`f32` 0, `ui8` 1, `i8`
    2, `i16` 3, `i32` 4, `f16` 9, `bf16` 11, `i1` 12, `ui16` 13).

    ```mlir
    func.func @widen(%pixels: tensor<4xi8>) -> tensor<4xf32> {
      %0 = mgb.TypeCvt %pixels {idtype = ui8} : tensor<4xi8> -> tensor<4xf32>
      return %0 : tensor<4xf32>
    }
    ```
  }];

  let arguments = (ins Mgb_Array:$input, OptionalAttr<TypeAttr>:$idtype,
                       OptionalAttr<I32Attr>:$dtype);
  let results = (outs Mgb_Array:$result);
  let builders = [
    OpBuilder<(ins "Value":$input, "Type":$elementType), [{
      build($_builder, $_state, withElementType(input.getType(), elementType),
            input, TypeAttr(), IntegerAttr());
    }]>
  ];
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";

  let extraClassDeclaration = [{
    /// The element types converted between, with the attributes' signedness.
    Type getSourceElementType();
    Type getResultElementType();
  }];
}

def Mgb_ReduceOp : Mgb_OperatorOp<"Reduce", ["addRequirements"]> {
  let summary = "Combines the elements along some axes";
  let description = [{
    `axes` ascend. They stay in the result with extent 1 unless `keepdim` is
    false. The result has the operand's element type, except that `argmin` and
    `argmax` give an `i64`: the row-major position among the reduced axes of the
    first extreme element, where a NaN beats any number.

    | Number | Mode | Types | Of no elements |
    |---|---|---|---|
    | 0, 1 | `sum`, `sum_sqr` | float or integer | 0 |
    | 2 | `product` | float or integer | 1 |
    | 3, 4 | `min`, `max` | any | an error |
    | 5 | `mean` | float | NaN |
    | 1000, 1001 | `argmin`, `argmax` | any | an error |

    ```mlir
    func.func @row_sums(%x: tensor<8x?xf32>) -> tensor<8xf32> {
      %0 = mgb.Reduce sum %x axes [1] {keepdim = false}
          : tensor<8x?xf32> -> tensor<8xf32>
      return %0 : tensor<8xf32>
    }
    ```
  }];

  let arguments = (ins Mgb_ReduceModeAttr:$mode, Mgb_Array:$input,
                       DenseI64ArrayAttr:$axes,
                       DefaultValuedAttr<BoolAttr, "true">:$keepdim);
  let results = (outs Mgb_Array:$result);
  let assemblyFormat = [{
    $mode $input `axes` $axes attr-dict `:` type($input) `->` type($result)
  }];

  let extraClassDeclaration = [{
    bool givesPosition() {
      return getMode() == ReduceMode::ARGMIN || getMode() == ReduceMode::ARGMAX;
    }

    /// Whether the op picks one of the elements, and so needs at least one.
    bool picksElement() {
      return givesPosition() || getMode() == ReduceMode::MIN ||
             getMode() == ReduceMode::MAX;
    }

    /// The reduced axes that need a loop: those whose extent is not a static 1.
    SmallVector<unsigned> getLoopAxes();
  }];
}

#endif // MGB_DIALECT_COMPUTEOPS_TD
