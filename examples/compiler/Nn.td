//===- Nn.td - Two layers of a neural network --------------*- tablegen -*-===//

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Nn_Dialect : Dialect {
  let name = "nn";
  let cppNamespace = "::nn";
}

def Nn_Matrix : 2DTensorOf<[F32]>;

class Nn_Op<string mnemonic>
    : Op<Nn_Dialect, mnemonic, [Pure, SameOperandsAndResultType]> {
  let results = (outs Nn_Matrix:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def Nn_RmsNormOp : Nn_Op<"rms_norm"> {
  let summary = "Divides each row by its root mean square";
  let arguments = (ins Nn_Matrix:$input, F32Attr:$epsilon);
}

def Nn_SwiGluOp : Nn_Op<"swiglu"> {
  let summary = "silu(gate) * value";
  let arguments = (ins Nn_Matrix:$gate, Nn_Matrix:$value);
}
