//===- ExternalOps.td - Functions from outside mgb ---------*- tablegen -*-===//

#ifndef MGB_DIALECT_EXTERNALOPS_TD
#define MGB_DIALECT_EXTERNALOPS_TD

include "Mgb/Dialect/OpBase.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/SymbolInterfaces.td"

def Mgb_ImplementationAttr : AttrDef<Mgb_Dialect, "Implementation"> {
  let mnemonic = "implementation";
  let summary = "What stands for an external function on one backend";
  let description = [{
    Either a `function` of the module, or a `symbol`, which by default is the
    external function's own name. `source` defines the symbol, or `library`
    exports it, or else the program must have it. With `lanes`, it takes and
    gives vectors of that length.

    ```mlir
    mgb.extern @bessel(f32) -> f32 implementations [
      #mgb.implementation<backend = "host", symbol = "j0f",
                          library = "libm.so.6">,
      #mgb.implementation<backend = "nvptx64", symbol = "__nv_j0f">]
    ```
  }];

  let parameters = (ins
    StringRefParameter<>:$backend,
    DefaultValuedParameter<"unsigned", "0">:$lanes,
    StringRefParameter<"", "\"\"">:$symbol,
    StringRefParameter<"", "\"\"">:$library,
    StringRefParameter<"", "\"\"">:$source,
    OptionalParameter<"::mlir::FlatSymbolRefAttr">:$function);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Mgb_ExternOp : Mgb_Op<"extern", [Symbol, HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "The prototype of an external function";
  let description = [{
    A *scalar function* gives one element from elements, and has no effects. It
    takes no `f16` or `bf16`. `cost` is its time in vector instructions, which
    decides how work is cut into kernels and tasks.

    A *tensor function* reads tensors and scalars, fills tensors, and may fail.
    `shapes` names some extents, and gives each parameter's and result's shape
    in those; for an `index`, it gives the value. Each name must stand alone in
    some parameter. The rule may be left out if no result has a `?`. Inputs are
    dense and row-major unless the function is `strided`; outputs always are.

    `implementations` adds to those that the process has registered.

    ```mlir
    mgb.extern @ramp(f32, i32) -> f32 cost 40
    mgb.extern @matmul(tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
        shapes [m, k, n] (m, k), (k, n) -> (m, n)
    ```
  }];

  let arguments = (ins
    SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<AffineMapArrayAttr>:$shapes,
    UnitAttr:$strided,
    DefaultValuedAttr<ConfinedAttr<I32Attr, [IntPositive, IntMaxValue<100000>]>,
                      "100">:$cost,
    OptionalAttr<TypedArrayAttrBase<Mgb_ImplementationAttr,
                                    "list of implementations">>:$implementations);
  let assemblyFormat = [{
    $sym_name `` $function_type
    `` custom<ShapeRule>($shapes, ref($function_type))
    (`strided` $strided^)? (`cost` $cost^)?
    (`implementations` $implementations^)? attr-dict-with-keyword
  }];
  let hasVerifier = 1;

  let extraClassDeclaration = [{
    /// The function that `user` names, even from within a module of kernels.
    static ExternOp lookup(Operation *user, FlatSymbolRefAttr name);

    bool isScalar();
    SmallVector<ImplementationAttr> getImplementationList();
    /// The type that an implementation in IR has: signless elements, or vectors
    /// of `lanes`; or memrefs for inputs and outputs, and an i32 status.
    FunctionType getLoweredType(unsigned lanes);
  }];
}

def Mgb_CallOp : Mgb_Op<"call", [
    AttrSizedOperandSegments, DeclareOpInterfaceMethods<SymbolUserOpInterface>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Calls an external function";
  let description = [{
    A scalar function is applied to each element of its operands, which
    broadcast. A tensor function is called once. `--mgb-resolve-calls` gives
    that call its `outs`, whose extents are then taken as right; on memrefs it
    has no results.

    ```mlir
    mgb.extern @sort(tensor<?xf32>) -> tensor<?xf32> shapes [n] (n) -> (n)
    func.func @sorted(%x: tensor<8xf32>) -> tensor<8xf32> {
      %0 = mgb.call @sort(%x) : (tensor<8xf32>) -> tensor<8xf32>
      return %0 : tensor<8xf32>
    }
    ```
  }];

  let arguments = (ins
    FlatSymbolRefAttr:$callee,
    Variadic<AnyTypeOf<[Mgb_Array, Index]>>:$inputs,
    Variadic<Mgb_ShapedArray>:$outputs);
  let results = (outs Variadic<Mgb_Array>:$results);
  let assemblyFormat = [{
    $callee `(` $inputs `)` (`outs` `(` $outputs^ `:` type($outputs) `)`)?
    attr-dict `:` functional-type($inputs, $results)
  }];
  let hasVerifier = 1;

  let extraClassDeclaration = [{
    ExternOp getPrototype();

    /// Checks the number, element types and ranks of the inputs, which the
    /// functions below rely on.
    LogicalResult verifyInputs(ExternOp prototype);
    SmallVector<AffineExprs> getResultExtents(SymbolicShapes &shapes);
    SmallVector<Requirement> getRequirements(SymbolicShapes &shapes);
  }];
}

def Mgb_ApplyOp : Mgb_OperatorOp<"Apply", ["addRequirements"],
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Applies a scalar external function to broadcast operands";
  let description = [{
    What `--mgb-resolve-calls` makes of such an `mgb.call`: an operator, which
    fuses as `mgb.Elemwise` does.

    ```mlir
    mgb.extern @ramp(f32, i32) -> f32
    func.func @ramps(%x: tensor<8xf32>, %n: i32) -> tensor<8xf32> {
      %0 = mgb.Apply @ramp(%x, %n) : (tensor<8xf32>, i32) -> tensor<8xf32>
      return %0 : tensor<8xf32>
    }
    ```
  }];

  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<Mgb_Array>:$inputs);
  let results = (outs Mgb_Array:$result);
  let assemblyFormat = [{
    $callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $result)
  }];
  let hasFolder = 0;

  let extraClassDeclaration = [{
    ExternOp getPrototype();
  }];
}

def Mgb_EvaluateOp : Mgb_Op<"evaluate", [
    AttrSizedOperandSegments, NoMemoryEffect,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A scalar external function within a kernel's loops";
  let description = [{
    Takes signless scalars, or vectors of one length. The function never sees a
    lane that `where` turns off, and that lane of the result holds any value.

    ```mlir
    mgb.extern @bessel(f32) -> f32
    func.func @tail(%x: vector<8xf32>, %mask: vector<8xi1>) -> vector<8xf32> {
      %0 = mgb.evaluate @bessel(%x) where(%mask : vector<8xi1>)
          : (vector<8xf32>) -> vector<8xf32>
      return %0 : vector<8xf32>
    }
    ```
  }];

  let arguments = (ins
    FlatSymbolRefAttr:$callee,
    Variadic<AnyType>:$inputs,
    Optional<AnyTypeOf<[I1, FixedVectorOfRankAndType<[1], [I1]>]>>:$mask);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $callee `(` $inputs `)` (`where` `(` $mask^ `:` type($mask) `)`)?
    attr-dict `:` functional-type($inputs, $result)
  }];

  let extraClassDeclaration = [{
    /// 0 for scalars.
    unsigned getLanes() {
      auto vector = dyn_cast<VectorType>(getType());
      return vector ? vector.getNumElements() : 0;
    }
  }];
}

#endif // MGB_DIALECT_EXTERNALOPS_TD
