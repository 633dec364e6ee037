// RUN: mgb-opt %s --split-input-file --mgb-grad | FileCheck %s

// CHECK-LABEL: @partner(
// CHECK-LABEL: @partner_grad(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>)
// CHECK-NEXT: %[[R:.*]] = mgb.Elemwise sigmoid %arg0
// CHECK-NEXT: %[[G:.*]] = mgb.Elemwise sigmoid_grad %[[R]], %arg1
// CHECK-NEXT: return %[[G]]
func.func @partner(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mgb.Elemwise sigmoid %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @broadcasts_grad
// CHECK-SAME: -> (tensor<3x4xf32>, tensor<4xf32>)
// CHECK-NEXT: %[[SUM:.*]] = mgb.Reduce sum %arg2 axes [0]
// CHECK-NEXT: %[[B:.*]] = mgb.Dimshuffle %[[SUM]] [1]
// CHECK-NEXT: return %arg2, %[[B]]
func.func @broadcasts(%x: tensor<3x4xf32>, %b: tensor<4xf32>) -> tensor<3x4xf32> {
  %0 = mgb.Elemwise add %x, %b : (tensor<3x4xf32>, tensor<4xf32>) -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// -----

// CHECK-LABEL: @dynamic_mean_grad
// CHECK: %[[N:.*]] = tensor.dim %arg0
// CHECK: %[[I:.*]] = arith.index_cast %[[N]]
// CHECK: %[[F:.*]] = mgb.TypeCvt %[[I]] : i64 -> f32
// CHECK: %[[Q:.*]] = mgb.Elemwise true_div %{{.*}}, %[[F]]
// CHECK: mgb.Broadcast %[[Q]] to [%{{.*}}]
// CHECK: mgb.TypeCvt %{{.*}} : tensor<?xf32> -> tensor<?xf16>
func.func @dynamic_mean(%x: tensor<?xf16>) -> tensor<1xf16> {
  %0 = mgb.Reduce mean %x axes [0] : tensor<?xf16> -> tensor<1xf16>
  return %0 : tensor<1xf16>
}

// -----

// Integers have no gradient and take no seed, and a stop leaves zeros.
// CHECK-LABEL: @stopped_grad(%arg0: tensor<4xf32>, %arg1: i32, %arg2: tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %[[ZERO:.*]] = mgb.sconst 0.0
// CHECK-NEXT: %[[G:.*]] = mgb.Broadcast %[[ZERO]] to [4]
// CHECK-NEXT: return %[[G]]
func.func @stopped(%x: tensor<4xf32>, %n: i32) -> (i32, tensor<4xf32>) {
  %0 = mgb.Elemwise exp %x {mgb.stop_gradient} : (tensor<4xf32>) -> tensor<4xf32>
  return %n, %0 : i32, tensor<4xf32>
}

// -----

mgb.extern @product(tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    shapes [m, k, n] (m, k), (k, n) -> (m, n) attributes {mgb.matmul}

// CHECK-LABEL: @matmul_grad
// CHECK-NEXT: %[[BT:.*]] = mgb.Dimshuffle %arg1 [1, 0]
// CHECK-NEXT: %[[DA:.*]] = mgb.call @product(%arg2, %[[BT]])
// CHECK-NEXT: %[[AT:.*]] = mgb.Dimshuffle %arg0 [1, 0]
// CHECK-NEXT: %[[DB:.*]] = mgb.call @product(%[[AT]], %arg2)
// CHECK-NEXT: return %[[DA]], %[[DB]]
func.func @matmul(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = mgb.call @product(%a, %b) : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// -----

mgb.extern @smooth(tensor<?xf32>) -> tensor<?xf32>
    shapes [n] (n) -> (n) attributes {mgb.symmetric}

// CHECK-LABEL: @symmetric_grad
// CHECK-NEXT: %[[G:.*]] = mgb.call @smooth(%arg1)
// CHECK-NEXT: return %[[G]]
func.func @symmetric(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mgb.call @smooth(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// Whole rows are scattered, with one position for each.
// CHECK: mgb.extern @mgb_scatter_add_f32
// CHECK-LABEL: @embed_grad
// CHECK: mgb.Iota [100]
// CHECK: mgb.call @mgb_scatter_add_f32
// CHECK-SAME: (tensor<5xi64>, tensor<5x8xf32>, index) -> tensor<100x8xf32>
func.func @embed(%table: tensor<100x8xf32>, %tokens: tensor<5x1xi32>) -> tensor<5x8xf32> {
  %0 = mgb.Gather %table[%tokens] axes [0]
      : (tensor<100x8xf32>, tensor<5x1xi32>) -> tensor<5x8xf32>
  return %0 : tensor<5x8xf32>
}

// CHECK-LABEL: @pick_grad
// CHECK-NOT: mgb.call
// CHECK: mgb.Elemwise select
func.func @pick(%x: tensor<5x8xf32>, %labels: tensor<5x1xi32>) -> tensor<5x1xf32> {
  %0 = mgb.Gather %x[%labels] axes [1]
      : (tensor<5x8xf32>, tensor<5x1xi32>) -> tensor<5x1xf32>
  return %0 : tensor<5x1xf32>
}
