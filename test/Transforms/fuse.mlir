// Everything here becomes one kernel, and so draws no remark.
// RUN: mgb-opt %s --mgb-fuse --mlir-print-local-scope --remarks-filter=mgb-fuse --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=mgb.fusion

!m = tensor<8x32xf32>
!col = tensor<8x1xf32>
!dm = tensor<?x?xf32>
!dcol = tensor<?x1xf32>

// CHECK-LABEL: @through_views_and_casts
// CHECK: mgb.fusion ins(%arg0, %arg1 : tensor<6x8xui8>, tensor<4xf32>)
// CHECK: mgb.TypeCvt
// CHECK-NEXT: mgb.Dimshuffle
// CHECK-NEXT: mgb.Reshape
// CHECK-NEXT: mgb.Subtensor
// CHECK-NEXT: mgb.Broadcast
// CHECK-NEXT: mgb.Concat
// CHECK-NEXT: mgb.Elemwise exp
// CHECK-NEXT: mgb.yield
func.func @through_views_and_casts(%x: tensor<6x8xui8>, %y: tensor<4xf32>) -> tensor<8x4xf32> {
  %0 = mgb.TypeCvt %x : tensor<6x8xui8> -> tensor<6x8xf32>
  %1 = mgb.Dimshuffle %0 [1, 0] : tensor<6x8xf32> -> tensor<8x6xf32>
  %2 = mgb.Reshape %1 to [12, 4] : tensor<8x6xf32> -> tensor<12x4xf32>
  %3 = mgb.Subtensor %2[11, 0] [6, 4] [-2, 1] : tensor<12x4xf32> -> tensor<6x4xf32>
  %4 = mgb.Broadcast %y to [2, 4] : tensor<4xf32> -> tensor<2x4xf32>
  %5 = mgb.Concat %3, %4 axis 0 : (tensor<6x4xf32>, tensor<2x4xf32>) -> tensor<8x4xf32>
  %6 = mgb.Elemwise exp %5 : (tensor<8x4xf32>) -> tensor<8x4xf32>
  return %6 : tensor<8x4xf32>
}

// CHECK-LABEL: @softmax
// CHECK: mgb.fusion {{.*}} row_dims [1]
// CHECK-COUNT-1: mgb.Elemwise exp
// CHECK-NOT: mgb.Elemwise exp
func.func @softmax(%x: !dm) -> !dm {
  %max = mgb.Reduce max %x axes [1] : !dm -> !dcol
  %0 = mgb.Elemwise sub %x, %max : (!dm, !dcol) -> !dm
  %e = mgb.Elemwise exp %0 : (!dm) -> !dm
  %sum = mgb.Reduce sum %e axes [1] : !dm -> !dcol
  %1 = mgb.Elemwise true_div %e, %sum : (!dm, !dcol) -> !dm
  return %1 : !dm
}

// CHECK-LABEL: @column_norm_with_its_scale
// CHECK: mgb.fusion
// CHECK-SAME: maps [affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>] row_dims [0]
func.func @column_norm_with_its_scale(%x: !m) -> (!m, tensor<1x32xf32>) {
  %0 = mgb.Reduce sum_sqr %x axes [0] : !m -> tensor<1x32xf32>
  %1 = mgb.Elemwise rsqrt %0 : (tensor<1x32xf32>) -> tensor<1x32xf32>
  %2 = mgb.Elemwise mul %x, %1 : (!m, tensor<1x32xf32>) -> !m
  return %2, %1 : !m, tensor<1x32xf32>
}

// CHECK-LABEL: @siblings_with_different_shapes
// CHECK: mgb.fusion {{.*}} outs({{.*}} : tensor<32x8xf32>, tensor<8x1xf32>, tensor<8x1xf32>)
func.func @siblings_with_different_shapes(%x: !m) -> (tensor<32x8xf32>, !col, !col) {
  %0 = mgb.Dimshuffle %x [1, 0] : !m -> tensor<32x8xf32>
  %1 = mgb.Reduce min %x axes [1] : !m -> !col
  %2 = mgb.Reduce max %x axes [1] : !m -> !col
  return %0, %1, %2 : tensor<32x8xf32>, !col, !col
}

// CHECK-LABEL: @costly_producer_split_in_halves
// CHECK: mgb.fusion
func.func @costly_producer_split_in_halves(%x: !m) -> tensor<8x16xf32> {
  %0 = mgb.Elemwise tanh %x : (!m) -> !m
  %1 = mgb.Subtensor %0[0, 0] [8, 16] [1, 1] : !m -> tensor<8x16xf32>
  %2 = mgb.Subtensor %0[0, 16] [8, 16] [1, 1] : !m -> tensor<8x16xf32>
  %3 = mgb.Elemwise mul %1, %2 : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<8x16xf32>
  return %3 : tensor<8x16xf32>
}

// CHECK-LABEL: @costly_producer_hoisted_from_the_inner_loop
// CHECK: mgb.fusion
func.func @costly_producer_hoisted_from_the_inner_loop(%x: !dm, %s: !dcol) -> !dm {
  %0 = mgb.Elemwise exp %s : (!dcol) -> !dcol
  %1 = mgb.Elemwise mul %x, %0 : (!dm, !dcol) -> !dm
  return %1 : !dm
}

// CHECK-LABEL: @scalars
// CHECK: %[[R:.*]] = mgb.fusion ins(%arg0 : f32) outs(%{{.*}} : tensor<f32>)
// CHECK: tensor.extract %[[R]][]
func.func @scalars(%x: f32) -> f32 {
  %two = mgb.sconst 2.0 : f32
  %0 = mgb.Elemwise pow %two, %x : (f32, f32) -> f32
  return %0 : f32
}
