// RUN: mgb-opt %s --mgb-convert-from-linalg | FileCheck %s --implicit-check-not=linalg.

!all = tensor<?x8xf32>
#all = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @generic
// CHECK-NEXT:  %[[TURNED:.*]] = mgb.Dimshuffle %arg0 [1, 0]
// CHECK-NEXT:  %[[SUM:.*]] = mgb.Elemwise add %[[TURNED]], %arg1
// CHECK-NEXT:  %[[ZERO:.*]] = mgb.sconst 0.0
// CHECK-NEXT:  %[[RESULT:.*]] = mgb.Elemwise fmax %[[SUM]], %[[ZERO]]
// CHECK-NEXT:  return %[[RESULT]]
func.func @generic(%x: tensor<8x?xf32>, %bias: tensor<8xf32>, %n: index) -> !all {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%n) : !all
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, #all],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %bias : tensor<8x?xf32>, tensor<8xf32>) outs(%empty : !all) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %1 = arith.addf %a, %b fastmath<fast> : f32
    %2 = arith.maxnumf %1, %zero : f32
    linalg.yield %2 : f32
  } -> !all
  return %0 : !all
}

// CHECK-LABEL: @unsigned
// CHECK-NEXT:  mgb.TypeCvt %arg0 : tensor<4xi8> -> tensor<4xui8>
// CHECK-NEXT:  mgb.TypeCvt %arg1 : tensor<4xi8> -> tensor<4xui8>
// CHECK-NEXT:  mgb.Elemwise trunc_div
// CHECK-NEXT:  mgb.TypeCvt {{.*}} -> tensor<4xi8>
func.func @unsigned(%x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  %0 = arith.divui %x, %y : tensor<4xi8>
  return %0 : tensor<4xi8>
}

// A neutral start is dropped, and any other is combined with the result.
// CHECK-LABEL: @starts
// CHECK-NEXT:  mgb.Reduce sum %arg0 axes [1]
// CHECK-NEXT:  %[[SUM:.*]] = mgb.Dimshuffle
// CHECK-NEXT:  %[[START:.*]] = mgb.Dimshuffle %[[SUM]] [0, -1]
// CHECK-NEXT:  %[[MAX:.*]] = mgb.Reduce max %arg0 axes [1]
// CHECK-NEXT:  mgb.Elemwise max %[[START]], %[[MAX]]
func.func @starts(%x: !all, %out: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = linalg.fill ins(%zero : f32) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  %1 = linalg.reduce { arith.addf } ins(%x : !all) outs(%0 : tensor<?xf32>) dimensions = [1]
  %2 = linalg.reduce { arith.maximumf } ins(%x : !all) outs(%1 : tensor<?xf32>) dimensions = [1]
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @softmax
// CHECK-NEXT:  mgb.Reduce max %arg0 axes [1]
// CHECK-NEXT:  mgb.Elemwise sub
// CHECK-NEXT:  mgb.Elemwise exp
// CHECK-NEXT:  mgb.Reduce sum
// CHECK-NEXT:  mgb.Elemwise true_div
func.func @softmax(%x: !all, %out: !all) -> !all {
  %0 = linalg.softmax dimension(1) ins(%x : !all) outs(%out : !all) -> !all
  return %0 : !all
}

// CHECK-LABEL: @views
// CHECK-NEXT:  mgb.Subtensor %arg0[1, 2, 0] [1, 2, 6] [1, 1, 1]
// CHECK-NEXT:  mgb.Dimshuffle {{.*}} [1, 2]
// CHECK-NEXT:  mgb.Reshape {{.*}} to [12]
// CHECK-NEXT:  mgb.sconst 2.0
// CHECK-NEXT:  mgb.Broadcast {{.*}} to [12]
// CHECK-NEXT:  mgb.Elemwise mul
func.func @views(%x: tensor<3x4x6xf32>) -> tensor<12xf32> {
  %0 = tensor.extract_slice %x[1, 2, 0] [1, 2, 6] [1, 1, 1]
      : tensor<3x4x6xf32> to tensor<2x6xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x6xf32> into tensor<12xf32>
  %two = arith.constant dense<2.0> : tensor<12xf32>
  %2 = arith.mulf %1, %two : tensor<12xf32>
  return %2 : tensor<12xf32>
}

// CHECK-LABEL: @reads_by_index
// CHECK-NEXT:  %[[SLICE:.*]] = mgb.Subtensor %arg0[%arg1] [5] [-1]
// CHECK-NEXT:  return %[[SLICE]]
func.func @reads_by_index(%x: tensor<?xf32>, %last: index, %out: tensor<5xf32>) -> tensor<5xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%out : tensor<5xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = arith.subi %last, %i : index
    %1 = tensor.extract %x[%j] : tensor<?xf32>
    linalg.yield %1 : f32
  } -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
