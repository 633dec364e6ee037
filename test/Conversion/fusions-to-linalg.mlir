// RUN: mgb-opt %s --mgb-fuse --mgb-convert-to-linalg --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

!all = tensor<4x8xf32>
!column = tensor<4x1xf32>

// What varies only from row to row is computed once for each.
// CHECK-LABEL: @normalize
// CHECK:       %[[SUM:.*]] = linalg.generic {{.*}} ["parallel", "reduction"]} ins(%arg0 :
// CHECK:       %[[NORM:.*]] = linalg.generic {{.*}} ["parallel"]} ins(%[[SUM]] :
// CHECK:         math.sqrt
// CHECK:       linalg.generic {{.*}} ["parallel", "parallel"]} ins(%[[NORM]], %arg0 :
// CHECK:         arith.divf
// CHECK:         math.tanh
func.func @normalize(%x: !all) -> !all {
  %0 = mgb.Reduce sum_sqr %x axes [1] : !all -> !column
  %1 = mgb.Elemwise sqrt %0 : (!column) -> !column
  %2 = mgb.Elemwise true_div %x, %1 : (!all, !column) -> !all
  %3 = mgb.Elemwise tanh %2 : (!all) -> !all
  return %3 : !all
}

// No input spans the row, so an empty tensor gives the loop its extent.
// CHECK-LABEL: @sum_of_a_concat
// CHECK:       %[[ROW:.*]] = tensor.empty() : tensor<7xi1>
// CHECK:       linalg.generic {{.*}} ins(%[[ROW]] :
// CHECK:         scf.if
// CHECK-NEXT:      tensor.extract %arg0
// CHECK:         scf.if
// CHECK:           tensor.extract %arg1
// CHECK:         arith.select
func.func @sum_of_a_concat(%x: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<1xi32> {
  %0 = mgb.Concat %x, %y axis 0 : (tensor<3xi32>, tensor<4xi32>) -> tensor<7xi32>
  %1 = mgb.Reduce sum %0 axes [0] : tensor<7xi32> -> tensor<1xi32>
  return %1 : tensor<1xi32>
}

// -----

func.func @bufferized(%x: memref<4xf32>, %y: memref<4xf32>) {
  // expected-error @below {{is on memrefs: convert to linalg before bufferizing}}
  mgb.fusion ins(%x : memref<4xf32>) outs(%y : memref<4xf32>) maps [affine_map<(d0) -> (d0)>] {
  ^bb0(%in: tensor<4xf32>):
    mgb.yield %in : tensor<4xf32>
  }
  return
}
