// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-fuse --mgb-convert-to-vector \
// RUN:   | FileCheck %s --implicit-check-not=mgb.fusion

!v = tensor<?xf32>
!m = tensor<8x64xf32>

// CHECK-LABEL: func private @masked_tail_kernel
// CHECK: memref.prefetch %arg0
// CHECK: vector.load {{.*}} vector<64xf32>
// CHECK: scf.if
// CHECK-NEXT: vector.store {{.*}}nontemporal = true
// CHECK-NEXT: else
// CHECK-NEXT: vector.store
// CHECK: %[[MASK:.*]] = arith.cmpi {{.*}} : vector<16xi32>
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
// CHECK: %[[PART:.*]] = vector.load
// CHECK-NEXT: vector.shuffle %[[PART]], %[[PART]] [16, 19, 22,
// CHECK-COUNT-2: vector.shuffle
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

// CHECK-LABEL: func private @panel_kernel
// CHECK: %[[PANEL:.*]] = memref.alloca
// CHECK: vector.load {{.*}} vector<48xf32>
// CHECK-COUNT-3: vector.store %{{.*}}, %[[PANEL]]
// CHECK-NOT: vector.gather
// CHECK: func @panel(
func.func @panel(%x: tensor<256x3xf32>) -> tensor<3x256xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<256x3xf32> -> tensor<3x256xf32>
  return %0 : tensor<3x256xf32>
}

// CHECK-LABEL: func private @ragged_panel_kernel
// CHECK-NOT: mask
// CHECK: func @ragged_panel(
func.func @ragged_panel(%x: tensor<9x256xf32>) -> tensor<256x9xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<9x256xf32> -> tensor<256x9xf32>
  return %0 : tensor<256x9xf32>
}

// The two paddings share one load of the scale.
// CHECK-LABEL: func private @shared_scale_kernel
// CHECK: load {{.*}} memref<16xf32>
// CHECK-NOT: load {{.*}} memref<16xf32>
// CHECK: func @shared_scale(
!rows = tensor<99x16xf32>
!edge = tensor<1x16xf32>
!padded = tensor<100x16xf32>
func.func @shared_scale(%x: !rows, %scale: tensor<16xf32>) -> !padded {
  %zero = mgb.sconst 0.0 : f32
  %edge = mgb.Broadcast %zero to [1, 16] : f32 -> !edge
  %0 = mgb.Elemwise mul %x, %scale : (!rows, tensor<16xf32>) -> !rows
  %1 = mgb.Concat %edge, %0 axis 0 : (!edge, !rows) -> !padded
  %2 = mgb.Concat %0, %edge axis 0 : (!rows, !edge) -> !padded
  %3 = mgb.Elemwise add %1, %2 : (!padded, !padded) -> !padded
  return %3 : !padded
}

// CHECK-LABEL: func private @one_side_kernel
// CHECK: scf.if
// CHECK-NOT: math.exp
// CHECK: math.log
// CHECK: else
// CHECK-NOT: mask
// CHECK: math.exp
// CHECK: func @one_side(
func.func @one_side(%x: !m) -> tensor<8x128xf32> {
  %0 = mgb.Elemwise exp %x : (!m) -> !m
  %1 = mgb.Elemwise log %x : (!m) -> !m
  %2 = mgb.Concat %0, %1 axis 1 : (!m, !m) -> tensor<8x128xf32>
  return %2 : tensor<8x128xf32>
}

// CHECK-LABEL: func private @split_row_kernel(
// CHECK: %[[SCRATCH:.*]] = memref.alloca
// CHECK: scf.parallel
// CHECK: call @[[SWEEP:.*]](%arg0, %arg1, %[[SCRATCH]],
// CHECK: }
// CHECK: call @[[MERGE:.*]](%arg0, %arg1, %[[SCRATCH]],
// CHECK: func private @[[SWEEP]](
// CHECK: arith.addf {{.*}} : vector<64xf32>
// CHECK: func private @[[MERGE]](
// CHECK: memref.store %{{.*}}, %arg1
func.func @split_row(%x: !v) -> tensor<1xf32> {
  %0 = mgb.Reduce sum %x axes [0] : !v -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
