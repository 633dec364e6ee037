// RUN: mgb-opt %s --mgb-resolve-shapes --cse | FileCheck %s

!v = tensor<?xf32>

// CHECK-LABEL: @checks_once_and_first
// CHECK: %[[X:.*]] = tensor.dim %arg0
// CHECK: %[[Y:.*]] = tensor.dim %arg1
// CHECK: %[[SAME:.*]] = arith.cmpi eq, %[[X]], %[[Y]]
// CHECK-NEXT: cf.assert %[[SAME]], "'mgb.Elemwise' at resolve-shapes.mlir:[[#@LINE+5]]:8 requires equal extents on axis 0, but axis 0 of argument 0 is not axis 0 of argument 1"
// CHECK-NEXT: mgb.Elemwise exp
// CHECK-NOT: cf.assert
func.func @checks_once_and_first(%x: !v, %y: !v) -> !v {
  %0 = mgb.Elemwise exp %x : (!v) -> !v
  %1 = mgb.Elemwise add %0, %y : (!v, !v) -> !v
  %2 = mgb.Elemwise mul %y, %1 : (!v, !v) -> !v
  return %2 : !v
}

// CHECK-LABEL: @proves_what_it_can
// CHECK-NOT: cf.assert
func.func @proves_what_it_can(%x: tensor<?x6xf32>) -> tensor<?x2x3xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x6xf32>
  %0 = mgb.Reshape %x to [%n, 2, 3] : tensor<?x6xf32> -> tensor<?x2x3xf32>
  return %0 : tensor<?x2x3xf32>
}

// CHECK-LABEL: @slice_may_be_empty
// CHECK: requires a size that is not negative
// CHECK: arith.select
// CHECK: requires indices up to the operand's last on axis 0
func.func @slice_may_be_empty(%x: tensor<8xf32>, %n: index) -> !v {
  %0 = mgb.Subtensor %x[2] [%n] [1] : tensor<8xf32> -> !v
  return %0 : !v
}

// CHECK-LABEL: @maximum_needs_an_element
// CHECK: requires at least one element on axis 0, but axis 0 of argument 0 is below 1
func.func @maximum_needs_an_element(%x: !v) -> tensor<1xf32> {
  %0 = mgb.Reduce max %x axes [0] : !v -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @extent_of_a_result
// CHECK: %[[N:.*]] = tensor.dim %arg0
// CHECK: %[[SUM:.*]] = affine.apply #{{.*}}()[%[[N]]]
// CHECK-NOT: mgb.Concat
// CHECK: return %[[SUM]]
func.func @extent_of_a_result(%x: !v) -> index {
  %c0 = arith.constant 0 : index
  %0 = mgb.Concat %x, %x axis 0 : (!v, !v) -> !v
  %n = tensor.dim %0, %c0 : !v
  return %n : index
}
