// RUN: mgb-opt %s --mgb-merge-duplicates | FileCheck %s

!m = tensor<4x6xf32>
!col = tensor<4x1xf32>

// CHECK-LABEL: @chains_merge
// CHECK-NEXT: %[[MEAN:.*]] = mgb.Reduce mean
// CHECK-NEXT: %[[SUB:.*]] = mgb.Elemwise sub %arg0, %[[MEAN]]
// CHECK-NEXT: %[[SUM:.*]] = mgb.Reduce sum
// CHECK-NEXT: return %[[SUB]], %[[SUB]], %[[SUM]]
func.func @chains_merge(%x: !m) -> (!m, !m, !col) {
  %0 = mgb.Reduce mean %x axes [1] : !m -> !col
  %1 = mgb.Elemwise sub %x, %0 : (!m, !col) -> !m
  %2 = mgb.Reduce mean %x axes [1] : !m -> !col
  %3 = mgb.Elemwise sub %x, %2 : (!m, !col) -> !m
  %4 = mgb.Reduce sum %x axes [1] : !m -> !col
  return %1, %3, %4 : !m, !m, !col
}

// CHECK-LABEL: @buffers_and_other_ops_stay
// CHECK-COUNT-2: tensor.empty
// CHECK-COUNT-2: mgb.Elemwise exp
func.func @buffers_and_other_ops_stay(%x: memref<4xf32>) -> (!m, !m) {
  %a = tensor.empty() : !m
  %b = tensor.empty() : !m
  %0 = mgb.Elemwise exp %x : (memref<4xf32>) -> memref<4xf32>
  mgb.assign %0, %x : memref<4xf32>, memref<4xf32>
  %1 = mgb.Elemwise exp %x : (memref<4xf32>) -> memref<4xf32>
  return %a, %b : !m, !m
}
