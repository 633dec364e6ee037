// RUN: mgb-opt %s --mgb-bufferize --mgb-fusions-to-affine=outline | FileCheck %s

// CHECK: func private @[[KERNEL:.*]](
// CHECK: math.exp
// CHECK-NOT: math.exp
// CHECK: func @twice(
// CHECK-COUNT-2: call @[[KERNEL]](
func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mgb.Elemwise exp %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = mgb.Elemwise exp %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
