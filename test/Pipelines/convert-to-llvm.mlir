// RUN: mgb-opt %S/../Tools/Inputs/buffer_form.mlir --mgb-convert-to-affine \
// RUN:   --mgb-codegen-convert-affine-to-llvm | FileCheck %s --check-prefix=BUFFERS
// RUN: mgb-opt %S/../Tools/Inputs/buffer_form.mlir --mgb-convert-to-vector \
// RUN:   --mgb-convert-to-llvm | FileCheck %s --check-prefix=BUFFERS

// BUFFERS: llvm.func @halve_add_relu(
// BUFFERS: llvm.func @planes(
// BUFFERS: llvm.func @_mlir_ciface_planes(

// The outcome needs no runtime: upstream's runner takes it as it is.
// RUN: mgb-opt %s --mgb-convert-to-llvm | mlir-runner -e main | FileCheck %s

// CHECK: 6.000000e+00
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %x = mgb.sconst -2.0 : f32
  %row = mgb.Broadcast %x to [3] : f32 -> tensor<3xf32>
  %magnitudes = mgb.Elemwise abs %row : (tensor<3xf32>) -> tensor<3xf32>
  %sum = mgb.Reduce sum %magnitudes axes [0] : tensor<3xf32> -> tensor<1xf32>
  %result = tensor.extract %sum[%c0] : tensor<1xf32>
  return %result : f32
}
