//===- IndexOps.td - Operators that move elements ----------*- tablegen -*-===//

#ifndef MGB_DIALECT_INDEXOPS_TD
#define MGB_DIALECT_INDEXOPS_TD

include "Mgb/Dialect/OpBase.td"

class Mgb_ViewOp<string mnemonic, list<Trait> traits = []>
    : Mgb_OperatorOp<mnemonic, ["addRequirements"], traits # [Mgb_View]> {
  let results = (outs Mgb_ShapedArray:$result);
}

// A view that is given its result's extents.
class Mgb_ViewToShapeOp<string mnemonic> : Mgb_ViewOp<mnemonic> {
  let arguments = (ins Mgb_Array:$input, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$static_sizes);
  let builders = [
    OpBuilder<(ins "Value":$input, "ArrayRef<OpFoldResult>":$sizes), [{
      auto [statics, dynamics] = decomposeMixedValues(sizes);
      build($_builder, $_state,
            RankedTensorType::get(statics, getElementTypeOrSelf(input)), input,
            dynamics, statics);
    }]>
  ];
  let assemblyFormat = [{
    $input `to` custom<DynamicIndexList>($sizes, $static_sizes) attr-dict
    `:` type($input) `->` type($result)
  }];
}

def Mgb_DimshuffleOp : Mgb_ViewOp<"Dimshuffle"> {
  let summary = "Reorders, inserts and drops axes";
  let description = [{
    Axis i of the result is axis `pattern[i]` of the operand, or a new axis of
    extent 1 where that is -1. An axis left out must have extent 1.

    ```mlir
    func.func @to_nchw(%hwc: tensor<4x6x3xf32>) -> tensor<1x3x4x6xf32> {
      %0 = mgb.Dimshuffle %hwc [-1, 2, 0, 1]
          : tensor<4x6x3xf32> -> tensor<1x3x4x6xf32>
      return %0 : tensor<1x3x4x6xf32>
    }
    ```
  }];

  let arguments = (ins Mgb_Array:$input, I32ArrayAttr:$pattern);
  let assemblyFormat = [{
    $input custom<Pattern>($pattern) attr-dict
    `:` type($input) `->` type($result)
  }];
  let hasCanonicalizeMethod = 1;

  let extraClassDeclaration = [{
    static constexpr int32_t kNewAxis = -1;

    /// `pattern` as integers.
    SmallVector<int32_t> getSourceAxes();
  }];
}

def Mgb_BroadcastOp : Mgb_ViewToShapeOp<"Broadcast"> {
  let summary = "Stretches an array to a shape";
  let description = [{
    The operand's axes line up with the last of the result's. Each has the
    result's extent or a static 1.

    ```mlir
    func.func @repeat(%row: tensor<5xf32>, %n: index) -> tensor<?x5xf32> {
      %0 = mgb.Broadcast %row to [%n, 5] : tensor<5xf32> -> tensor<?x5xf32>
      return %0 : tensor<?x5xf32>
    }
    ```
  }];
}

def Mgb_ReshapeOp : Mgb_ViewToShapeOp<"Reshape"> {
  let summary = "Gives the same elements, in row-major order, another shape";
  let description = [{
    ```mlir
    func.func @split(%x: tensor<?x6xf32>) -> tensor<?x2x3xf32> {
      %c0 = arith.constant 0 : index
      %n = tensor.dim %x, %c0 : tensor<?x6xf32>
      %0 = mgb.Reshape %x to [%n, 2, 3] : tensor<?x6xf32> -> tensor<?x2x3xf32>
      return %0 : tensor<?x2x3xf32>
    }
    ```
  }];
}

def Mgb_SubtensorOp : Mgb_ViewOp<"Subtensor", [AttrSizedOperandSegments]> {
  let summary = "Takes a slice";
  let description = [{
    The lists are offsets, sizes and steps. Along each axis, element i of the
    result is element `offset + i * step` of the operand, and must exist. Steps
    may be negative. The rank stays the same.

    ```mlir
    func.func @reverse_rows(%x: tensor<4x6xf32>) -> tensor<4x3xf32> {
      %0 = mgb.Subtensor %x[3, 0] [4, 3] [-1, 2]
          : tensor<4x6xf32> -> tensor<4x3xf32>
      return %0 : tensor<4x3xf32>
    }
    ```
  }];

  let arguments = (ins Mgb_ShapedArray:$input, Variadic<Index>:$offsets,
                       Variadic<Index>:$sizes, Variadic<Index>:$strides,
                       DenseI64ArrayAttr:$static_offsets,
                       DenseI64ArrayAttr:$static_sizes,
                       DenseI64ArrayAttr:$static_strides);
  let assemblyFormat = [{
    $input `` custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes)
    custom<DynamicIndexList>($strides, $static_strides) attr-dict
    `:` type($input) `->` type($result)
  }];
}

def Mgb_ConcatOp
    : Mgb_OperatorOp<"Concat", ["addRequirements", "getOperandGuards"]> {
  let summary = "Joins arrays along an axis";
  let description = [{
    The operands have one element type, one rank, and equal extents on every
    other axis.

    ```mlir
    func.func @join(%a: tensor<2x?xf32>, %b: tensor<2x3xf32>) -> tensor<2x?xf32> {
      %0 = mgb.Concat %a, %b axis 1
          : (tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<2x?xf32>
      return %0 : tensor<2x?xf32>
    }
    ```
  }];

  let arguments = (ins Variadic<Mgb_ShapedArray>:$inputs, I64Attr:$axis);
  let results = (outs Mgb_ShapedArray:$result);
  let assemblyFormat = [{
    $inputs `axis` $axis attr-dict `:` functional-type($inputs, $result)
  }];
}

def Mgb_SetSubtensorOp : Mgb_OperatorOp<"SetSubtensor",
    ["addRequirements", "getOperandGuards"], [AttrSizedOperandSegments]> {
  let summary = "Replaces a slice";
  let description = [{
    The result is the first operand, with the second in place of the elements
    that `mgb.Subtensor` would take with the same lists. The second broadcasts
    to the sizes. Steps are constants. Where nothing needs the old value any
    more, only the slice is written.

    ```mlir
    func.func @every_other(%x: tensor<4x6xf32>, %row: tensor<3xf32>)
        -> tensor<4x6xf32> {
      %0 = mgb.SetSubtensor %x[1, 0] [2, 3] [1, 2] to %row
          : (tensor<4x6xf32>, tensor<3xf32>) -> tensor<4x6xf32>
      return %0 : tensor<4x6xf32>
    }
    ```
  }];

  let arguments = (ins Mgb_ShapedArray:$input, Mgb_Array:$update,
                       Variadic<Index>:$offsets, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$static_offsets,
                       DenseI64ArrayAttr:$static_sizes,
                       DenseI64ArrayAttr:$static_strides);
  let results = (outs Mgb_ShapedArray:$result);
  let assemblyFormat = [{
    $input `` custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes) $static_strides
    `to` $update attr-dict
    `:` ` ` `(` type($input) `,` type($update) `)` `->` type($result)
  }];

  let extraClassDeclaration = [{
    /// Whether `other` names the same elements of an array as this does.
    bool hasSameSlice(SubtensorOp other);
    bool hasSameSlice(SetSubtensorOp other);

    /// Whether the slice is known to be the whole array, in order.
    bool replacesAll();
  }];
}

def Mgb_GatherOp : Mgb_OperatorOp<"Gather", ["addRequirements"]> {
  let summary = "Reads the elements that arrays of indices name";
  let description = [{
    Each of the ascending `axes` takes its coordinate from one array of
    integers. With `axes [0, 2]`, element (a, b, c) of the result is
    `x[i[a, b, c], b, j[a, b, c]]`. The result has the rank of `x`: the indices
    broadcast with each other, and with the other axes of `x`.

    A negative index counts from the end. One that is still out of range fails
    the call, and nothing is read there.

    ```mlir
    func.func @embed(%table: tensor<100x8xf32>, %tokens: tensor<?x1xi32>)
        -> tensor<?x8xf32> {
      %0 = mgb.Gather %table[%tokens] axes [0]
          : (tensor<100x8xf32>, tensor<?x1xi32>) -> tensor<?x8xf32>
      return %0 : tensor<?x8xf32>
    }
    ```
  }];

  let arguments = (ins Mgb_ShapedArray:$input, Variadic<Mgb_Array>:$indices,
                       DenseI64ArrayAttr:$axes);
  let results = (outs Mgb_ShapedArray:$result);
  let assemblyFormat = [{
    $input `[` $indices `]` `axes` $axes attr-dict
    `:` functional-type(operands, $result)
  }];
  let hasFolder = 0;

  let extraClassDeclaration = [{
    /// Whether a kernel can look up elements of the result of `op` without
    /// storing it: `op` only renumbers the elements of a tensor, or counts.
    static bool canReadThrough(Operation *op);
  }];
}

def Mgb_IotaOp : Mgb_OperatorOp<"Iota", ["addRequirements"]> {
  let summary = "Counts along an axis";
  let description = [{
    Each element is its own coordinate on `axis`, converted from `i64` as
    `mgb.TypeCvt` would.

    ```mlir
    func.func @columns(%n: index) -> tensor<?x5xi32> {
      %0 = mgb.Iota [%n, 5] axis 1 : tensor<?x5xi32>
      return %0 : tensor<?x5xi32>
    }
    ```
  }];

  let arguments = (ins Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_sizes,
                       I64Attr:$axis);
  let results = (outs Mgb_ShapedArray:$result);
  let assemblyFormat = [{
    custom<DynamicIndexList>($sizes, $static_sizes) `axis` $axis attr-dict
    `:` type($result)
  }];
  let hasFolder = 0;
}

#endif // MGB_DIALECT_INDEXOPS_TD
