// RUN: mgb-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @neutral_floats(
// CHECK-NEXT: return %arg0
func.func @neutral_floats(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = mgb.sconst 0.0 : f32
  %minus_zero = mgb.sconst -0.0 : f32
  %one = mgb.sconst 1.0 : f32
  %0 = mgb.Elemwise add %x, %minus_zero : (tensor<?xf32>, f32) -> tensor<?xf32>
  %1 = mgb.Elemwise add %minus_zero, %0 : (f32, tensor<?xf32>) -> tensor<?xf32>
  %2 = mgb.Elemwise sub %1, %zero : (tensor<?xf32>, f32) -> tensor<?xf32>
  %3 = mgb.Elemwise mul %2, %one : (tensor<?xf32>, f32) -> tensor<?xf32>
  %4 = mgb.Elemwise mul %one, %3 : (f32, tensor<?xf32>) -> tensor<?xf32>
  %5 = mgb.Elemwise true_div %4, %one : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %5 : tensor<?xf32>
}

// CHECK-LABEL: @neutral_integers(
// CHECK-NEXT: return %arg0
func.func @neutral_integers(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = mgb.sconst 0 : i32
  %one = mgb.sconst 1 : i32
  %0 = mgb.Elemwise add %x, %zero : (tensor<4xi32>, i32) -> tensor<4xi32>
  %1 = mgb.Elemwise add %zero, %0 : (i32, tensor<4xi32>) -> tensor<4xi32>
  %2 = mgb.Elemwise sub %1, %zero : (tensor<4xi32>, i32) -> tensor<4xi32>
  %3 = mgb.Elemwise mul %2, %one : (tensor<4xi32>, i32) -> tensor<4xi32>
  %4 = mgb.Elemwise mul %one, %3 : (i32, tensor<4xi32>) -> tensor<4xi32>
  return %4 : tensor<4xi32>
}

// CHECK-LABEL: @idempotent(
// CHECK-NEXT: return %arg0
func.func @idempotent(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = mgb.Elemwise max %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = mgb.Elemwise min %0, %0 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %2 = mgb.Elemwise and %1, %1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %3 = mgb.Elemwise or %2, %2 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %3 : tensor<4xi32>
}

// CHECK-LABEL: @involutions(
// CHECK-NEXT: return %arg0
func.func @involutions(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = mgb.Elemwise negate %x : (tensor<4xi32>) -> tensor<4xi32>
  %1 = mgb.Elemwise negate %0 : (tensor<4xi32>) -> tensor<4xi32>
  %2 = mgb.Elemwise not %1 : (tensor<4xi32>) -> tensor<4xi32>
  %3 = mgb.Elemwise not %2 : (tensor<4xi32>) -> tensor<4xi32>
  return %3 : tensor<4xi32>
}

// CHECK-LABEL: @convert_to_same_type(
// CHECK-NEXT: return %arg0
func.func @convert_to_same_type(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = mgb.TypeCvt %x : tensor<4xi32> -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @through_wider_float(
// CHECK-NEXT: return %arg0
func.func @through_wider_float(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %0 = mgb.TypeCvt %x : tensor<?xbf16> -> tensor<?xf32>
  %1 = mgb.TypeCvt %0 : tensor<?xf32> -> tensor<?xbf16>
  return %1 : tensor<?xbf16>
}

// CHECK-LABEL: @through_wider_integer(
// CHECK-NEXT: return %arg0
func.func @through_wider_integer(%x: tensor<?xi8>) -> tensor<?xi8> {
  %0 = mgb.TypeCvt %x : tensor<?xi8> -> tensor<?xui16>
  %1 = mgb.TypeCvt %0 : tensor<?xui16> -> tensor<?xi8>
  return %1 : tensor<?xi8>
}

// CHECK-LABEL: @bool_through_integer(
// CHECK-NEXT: return %arg0
func.func @bool_through_integer(%x: tensor<?xi1>) -> tensor<?xi1> {
  %0 = mgb.TypeCvt %x : tensor<?xi1> -> tensor<?xi8>
  %1 = mgb.TypeCvt %0 : tensor<?xi8> -> tensor<?xi1>
  return %1 : tensor<?xi1>
}

// CHECK-LABEL: @extreme_of_one_element(
// CHECK-NEXT: return %arg0
func.func @extreme_of_one_element(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = mgb.Reduce min %x axes [1] : tensor<?x1xf32> -> tensor<?x1xf32>
  %1 = mgb.Reduce max %0 axes [] : tensor<?x1xf32> -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}

// CHECK-LABEL: @views_that_change_nothing(
// CHECK-NEXT: return %arg0
func.func @views_that_change_nothing(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mgb.Dimshuffle %x [0] : tensor<4xf32> -> tensor<4xf32>
  %1 = mgb.Broadcast %0 to [4] : tensor<4xf32> -> tensor<4xf32>
  %2 = mgb.Reshape %1 to [4] : tensor<4xf32> -> tensor<4xf32>
  %3 = mgb.Subtensor %2[0] [4] [1] : tensor<4xf32> -> tensor<4xf32>
  %4 = mgb.Concat %3 axis 0 : (tensor<4xf32>) -> tensor<4xf32>
  return %4 : tensor<4xf32>
}

// CHECK-LABEL: @shuffles_compose(
// CHECK-NEXT: %0 = mgb.Dimshuffle %arg0 [1, 2, 0, -1]
// CHECK-NEXT: return %0
func.func @shuffles_compose(%x: tensor<2x?x4xf32>) -> tensor<?x4x2x1xf32> {
  %0 = mgb.Dimshuffle %x [2, -1, 0, 1]
      : tensor<2x?x4xf32> -> tensor<4x1x2x?xf32>
  %1 = mgb.Dimshuffle %0 [3, 0, 2, -1]
      : tensor<4x1x2x?xf32> -> tensor<?x4x2x1xf32>
  return %1 : tensor<?x4x2x1xf32>
}

// CHECK-LABEL: @shuffles_cancel(
// CHECK-NEXT: return %arg0
func.func @shuffles_cancel(%x: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<2x?xf32> -> tensor<?x2xf32>
  %1 = mgb.Dimshuffle %0 [1, 0] : tensor<?x2xf32> -> tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}

// CHECK-LABEL: @reshapes_compose(
// CHECK-NEXT: %0 = mgb.Reshape %arg0 to [3, 2]
// CHECK-NEXT: return %0
func.func @reshapes_compose(%x: tensor<?xf32>) -> tensor<3x2xf32> {
  %0 = mgb.Reshape %x to [2, 3] : tensor<?xf32> -> tensor<2x3xf32>
  %1 = mgb.Reshape %0 to [3, 2] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @unused_operators(
// CHECK-NEXT: return %arg0
func.func @unused_operators(%x: tensor<?xf32>, %buffer: memref<4xf32>)
    -> tensor<?xf32> {
  %0 = mgb.Elemwise exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = mgb.Elemwise exp %buffer : (memref<4xf32>) -> memref<4xf32>
  return %x : tensor<?xf32>
}
