// RUN: mgb-opt %s --mgb-form-fusions=alone --mgb-keep-scalars-on-device | FileCheck %s

// CHECK-LABEL: func @scalars(
// CHECK-SAME: %[[S:[a-z0-9]*]]: f32) -> (tensor<4xf32>, tensor<f32>, tensor<f32>)
// CHECK: %[[TWICE:.*]] = mgb.fusion ins(%[[S]] : f32)
// CHECK-NOT: tensor.extract
// CHECK: %[[Y:.*]] = mgb.fusion ins(%{{.*}}, %[[TWICE]] : tensor<4xf32>, tensor<f32>)
// CHECK: %[[COPY:.*]] = mgb.fusion ins(%[[S]] : f32)
// CHECK: return %[[Y]], %[[TWICE]], %[[COPY]]
func.func @scalars(%x: tensor<4xf32>,
                   %s: f32) -> (tensor<4xf32>, f32, f32) {
  %twice = mgb.Elemwise add %s, %s : (f32, f32) -> f32
  %y = mgb.Elemwise mul %x, %twice : (tensor<4xf32>, f32) -> tensor<4xf32>
  return %y, %twice, %s : tensor<4xf32>, f32, f32
}
