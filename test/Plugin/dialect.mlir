// REQUIRES: plugin
// RUN: not mlir-opt %s 2>&1 | FileCheck %s --check-prefix=STOCK
// RUN: mlir-opt --load-dialect-plugin=%mgb_plugin --canonicalize %s | FileCheck %s

// STOCK: Dialect `mgb' not found

// CHECK-LABEL: @quarter
// CHECK-NEXT: %[[QUARTER:.*]] = mgb.sconst 2.500000e-01 : f32
// CHECK-NEXT: mgb.Elemwise mul %arg0, %[[QUARTER]]
func.func @quarter(%x: tensor<8xf32>) -> tensor<8xf32> {
  %half = mgb.sconst 0.5 : f32
  %quarter = mgb.Elemwise mul %half, %half : (f32, f32) -> f32
  %0 = mgb.Elemwise mul %x, %quarter : (tensor<8xf32>, f32) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
