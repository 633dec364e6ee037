// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-fuse --mgb-convert-to-vector \
// RUN:   | FileCheck %s --implicit-check-not=mgb.fusion

!v = tensor<?xf32>
!m = tensor<8x64xf32>

// CHECK-LABEL: func private @masked_tail_kernel
// CHECK: vector.load {{.*}} vector<32xf32>
// CHECK: vector.store
// CHECK: %[[MASK:.*]] = vector.create_mask {{.*}} : vector<16xi1>
// CHECK: vector.maskedload %arg0[%{{.*}}], %[[MASK]]
// CHECK: vector.maskedstore %arg1[%{{.*}}], %[[MASK]]
// CHECK: func @masked_tail(
// CHECK: scf.parallel (%[[BEGIN:.*]]) =
// CHECK: call @masked_tail_kernel(%arg0, %{{.*}}, %[[BEGIN]], %{{.*}})
func.func @masked_tail(%x: !v) -> !v {
  %0 = mgb.Elemwise exp %x : (!v) -> !v
  return %0 : !v
}

// CHECK-LABEL: func private @hoisted_broadcast_kernel
// CHECK: scf.for
// CHECK-NEXT: %[[S:.*]] = memref.load
// CHECK-NEXT: %[[E:.*]] = math.exp %[[S]] : f32
// CHECK-NEXT: %[[SPLAT:.*]] = vector.broadcast %[[E]]
// CHECK: scf.for
// CHECK: arith.mulf %{{.*}}, %[[SPLAT]]
// CHECK-NOT: mask
// CHECK: func @hoisted_broadcast(
// CHECK-NOT: scf.parallel
func.func @hoisted_broadcast(%x: !m, %s: tensor<8x1xf32>) -> !m {
  %0 = mgb.Elemwise exp %s : (tensor<8x1xf32>) -> tensor<8x1xf32>
  %1 = mgb.Elemwise mul %x, %0 : (!m, tensor<8x1xf32>) -> !m
  return %1 : !m
}

// CHECK-LABEL: func private @staged_row_kernel
// CHECK: %[[ROW:.*]] = memref.alloca() {{.*}} : memref<64xf32>
// CHECK: %[[E:.*]] = math.exp {{.*}} : vector<64xf32>
// CHECK-NEXT: vector.store %[[E]], %[[ROW]]
// CHECK-NOT: math.exp
// CHECK: vector.load %[[ROW]]
// CHECK-NEXT: arith.divf
func.func @staged_row(%x: !m) -> !m {
  %e = mgb.Elemwise exp %x : (!m) -> !m
  %sum = mgb.Reduce sum %e axes [1] : !m -> tensor<8x1xf32>
  %0 = mgb.Elemwise true_div %e, %sum : (!m, tensor<8x1xf32>) -> !m
  return %0 : !m
}

// CHECK-LABEL: func private @strides_kernel
// CHECK: %[[DOWN:.*]] = vector.load
// CHECK-NEXT: vector.shuffle %[[DOWN]], %[[DOWN]] [15, 14,
// CHECK: %[[SPREAD:.*]] = vector.maskedload {{.*}} into vector<48xf32>
// CHECK-NEXT: vector.shuffle %[[SPREAD]], %[[SPREAD]] [0, 3, 6,
// CHECK: vector.gather
func.func @strides(%x: tensor<999xf32>) -> tensor<16xf32> {
  %0 = mgb.Subtensor %x[0] [16] [50] : tensor<999xf32> -> tensor<16xf32>
  %1 = mgb.Subtensor %x[0] [16] [3] : tensor<999xf32> -> tensor<16xf32>
  %2 = mgb.Subtensor %x[20] [16] [-1] : tensor<999xf32> -> tensor<16xf32>
  %3 = mgb.Elemwise clip %0, %1, %2 : (tensor<16xf32>, tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
  return %3 : tensor<16xf32>
}

// CHECK-LABEL: func @equal_kernels_are_shared(
// CHECK: call @masked_tail_kernel(%arg0
// CHECK: call @masked_tail_kernel(%arg1
func.func @equal_kernels_are_shared(%x: !v, %y: !v) -> (!v, !v) {
  %0 = mgb.Elemwise exp %x : (!v) -> !v
  %1 = mgb.Elemwise exp %y : (!v) -> !v
  return %0, %1 : !v, !v
}
