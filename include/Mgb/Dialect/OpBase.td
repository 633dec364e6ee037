//===- OpBase.td - Types and base classes of mgb's ops -----*- tablegen -*-===//

#ifndef MGB_DIALECT_OPBASE_TD
#define MGB_DIALECT_OPBASE_TD

include "Mgb/Dialect/Dialect.td"
include "Mgb/Dialect/Operator.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Mgb_Element : Type<CPred<"::mlir::mgb::isElementType($_self)">,
    "f16, bf16, f32, f64, i1, i8 to i64 or ui8 to ui64">;
def Mgb_Buffer : StridedMemRefOf<[Mgb_Element]>;
def Mgb_Array : Type<CPred<"::mlir::mgb::isArrayType($_self)">,
    !strconcat("scalar, ranked tensor or strided memref of ",
               Mgb_Element.summary)>;
def Mgb_ShapedArray : ConfinedType<Mgb_Array, [IsShapedTypePred],
    !strconcat("ranked tensor or strided memref of ", Mgb_Element.summary),
    "::mlir::ShapedType">;

def Mgb_View : NativeOpTrait<"View"> { let cppNamespace = "::mlir::mgb"; }

class Mgb_Op<string mnemonic, list<Trait> traits = []>
    : Op<Mgb_Dialect, mnemonic, traits>;

// `methods` names the optional methods of `Operator` that the op defines.
class Mgb_OperatorOp<string mnemonic, list<string> methods = [],
                     list<Trait> traits = []>
    : Mgb_Op<mnemonic, traits # [
        DeclareOpInterfaceMethods<Mgb_Operator, methods>,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
        DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                  ["reifyResultShapes"]>]> {
  let hasVerifier = 1;
  let hasFolder = 1;

  code operatorDefinitions = [{
    void $cppClass::getEffects(
        ::llvm::SmallVectorImpl<::mlir::MemoryEffects::EffectInstance> &effects) {
      detail::getOperatorEffects(*this, effects);
    }
    ::llvm::LogicalResult $cppClass::reifyResultShapes(
        ::mlir::OpBuilder &builder, ::mlir::ReifiedRankedShapedTypeDims &shapes) {
      return detail::reifyOperatorShape(*this, builder, shapes);
    }
  }];
  let extraClassDefinition = operatorDefinitions;
}

#endif // MGB_DIALECT_OPBASE_TD
