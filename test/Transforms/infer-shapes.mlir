// RUN: mgb-opt %s --mgb-infer-shapes | FileCheck %s

!m = tensor<?x?xf32>

// CHECK-LABEL: @unit_extent_stretches
// CHECK-SAME: -> tensor<?x5xf32>
// CHECK-NEXT: mgb.Elemwise exp {{.*}} -> tensor<1x5xf32>
// CHECK-NEXT: mgb.Elemwise add {{.*}} -> tensor<?x5xf32>
func.func @unit_extent_stretches(%x: tensor<1x5xf32>, %y: !m) -> !m {
  %0 = mgb.Elemwise exp %x : (tensor<1x5xf32>) -> !m
  %1 = mgb.Elemwise add %0, %y : (!m, !m) -> !m
  return %1 : !m
}

// CHECK-LABEL: @has_callers
// CHECK-SAME: -> tensor<?xf32>
// CHECK: %[[FLAT:.*]] = mgb.Reshape {{.*}} -> tensor<6xf32>
// CHECK-NEXT: tensor.cast %[[FLAT]] : tensor<6xf32> to tensor<?xf32>
func.func @has_callers(%x: tensor<2x3xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %rows = tensor.dim %x, %c0 : tensor<2x3xf32>
  %n = arith.muli %rows, %c3 : index
  %0 = mgb.Reshape %x to [%n] : tensor<2x3xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @caller(%x: tensor<2x3xf32>) -> tensor<?xf32> {
  %0 = call @has_callers(%x) : (tensor<2x3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
