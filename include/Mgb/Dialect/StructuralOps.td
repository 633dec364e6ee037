//===- StructuralOps.td - Buffers and fusions --------------*- tablegen -*-===//

#ifndef MGB_DIALECT_STRUCTURALOPS_TD
#define MGB_DIALECT_STRUCTURALOPS_TD

include "Mgb/Dialect/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"

def Mgb_AssignOp : Mgb_Op<"assign", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Copies an array into a buffer";
  let description = [{
    The source broadcasts to the buffer's shape. Later ops that name the same
    buffer value see the new elements; all other buffers are read before any is
    written. The destination cannot be the result of a view such as
    `mgb.Subtensor`, which is a copy: use `memref.subview`.

    ```mlir
    func.func @double(%x: memref<8xf32>) {
      %0 = mgb.Elemwise add %x, %x
          : (memref<8xf32>, memref<8xf32>) -> memref<8xf32>
      mgb.assign %0, %x : memref<8xf32>, memref<8xf32>
      mgb.return
    }
    ```
  }];

  let arguments = (ins Mgb_Array:$source, Mgb_Buffer:$destination);
  let assemblyFormat = [{
    $source `,` $destination attr-dict `:` type($source) `,` type($destination)
  }];
  let hasVerifier = 1;
}

def Mgb_ReturnOp : Mgb_Op<"return", [
    Pure, Terminator, ReturnLike, HasParent<"::mlir::func::FuncOp">]> {
  let summary = "Ends a function that has no results";
  let description = [{
    MegEngine's spelling of `func.return`.

    ```mlir
    func.func @nothing() {
      mgb.return
    }
    ```
  }];

  let assemblyFormat = "attr-dict";
  let hasVerifier = 1;
}

def Mgb_FusionOp : Mgb_Op<"fusion", [
    AttrSizedOperandSegments, DestinationStyleOpInterface, IsolatedFromAbove,
    SingleBlock, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                              ["reifyResultShapes"]>]> {
  let summary = "A group of operators that becomes one kernel";
  let description = [{
    The body gives the value of each of the `outs` from the `ins`. It holds only
    operators and constants, and stays on tensors when the operands become
    memrefs. On tensors, there is a result for each of the `outs`. The body's
    requirements on extents are taken as met.

    The kernel ranges over one iteration space. `maps` places each output in it:
    an axis is a dimension, or 0 if its extent is a static 1. The dimensions in
    `row_dims` make up a *row*. Every reduction in the body combines one row,
    its axes matching `row_dims` in order, and every output has either all
    dimensions or all but those.

    An `mgb.Gather` in the body reads one of the `ins` or an `mgb.Iota`, through
    views at most. If an index is out of range, an assertion fails. With
    `faults`, which has an element for each array of indices in the body, the
    kernel stores the index there instead, and goes on with 0 in its place.

    ```mlir
    func.func @center(%x: tensor<8x5xf32>) -> tensor<8x5xf32> {
      %empty = tensor.empty() : tensor<8x5xf32>
      %0 = mgb.fusion ins(%x : tensor<8x5xf32>) outs(%empty : tensor<8x5xf32>)
          maps [affine_map<(d0, d1) -> (d0, d1)>] row_dims [1] {
      ^bb0(%in: tensor<8x5xf32>):
        %mean = mgb.Reduce mean %in axes [1] : tensor<8x5xf32> -> tensor<8x1xf32>
        %out = mgb.Elemwise sub %in, %mean
            : (tensor<8x5xf32>, tensor<8x1xf32>) -> tensor<8x5xf32>
        mgb.yield %out : tensor<8x5xf32>
      } -> tensor<8x5xf32>
      return %0 : tensor<8x5xf32>
    }
    ```
  }];

  let arguments = (ins
    Variadic<AnyTypeOf<[Mgb_Array, Index]>>:$inputs,
    Variadic<Mgb_ShapedArray>:$outputs,
    Optional<MemRefRankOf<[I64], [1]>>:$faults,
    AffineMapArrayAttr:$maps,
    DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$row_dims,
    OptionalAttr<ArrayAttr>:$schedules);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)`
    (`faults` `(` $faults^ `:` type($faults) `)`)?
    `maps` $maps (`row_dims` $row_dims^)? (`schedules` $schedules^)?
    attr-dict-with-keyword $region (`->` type($results)^)?
  }];
  let builders = [
    OpBuilder<(ins "TypeRange":$results, "ValueRange":$inputs,
                   "ValueRange":$outputs, "ArrayAttr":$maps,
                   "ArrayRef<int64_t>":$rowDims), [{
      build($_builder, $_state, results, inputs, outputs, /*faults=*/Value(),
            maps, rowDims, /*schedules=*/ArrayAttr());
    }]>
  ];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputsMutable(); }

    AffineMap getMap(unsigned output) {
      return cast<AffineMapAttr>(getMaps()[output]).getValue();
    }
    unsigned getNumDims() { return getMap(0).getNumDims(); }
    OperandRange getYieldedValues() { return getBody()->back().getOperands(); }

    /// The operands of the body's gathers that hold indices, in order.
    SmallVector<OpOperand *> getGatherIndices();
  }];
}

def Mgb_YieldOp : Mgb_Op<"yield", [Pure, Terminator, HasParent<"FusionOp">]> {
  let summary = "Names the values of a fusion's outputs";
  let description = [{
    Each has the shape and element type of its output; a scalar fills an output
    of rank 0. See `mgb.fusion` for an example.
  }];

  let arguments = (ins Variadic<Mgb_Array>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // MGB_DIALECT_STRUCTURALOPS_TD
