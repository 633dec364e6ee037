// An operator on a buffer gives a copy, which a later assign does not reach.
// Nothing here may change.

// RUN: mgb-opt %s -o %t
// RUN: mgb-opt %s --canonicalize --cse | diff %t -

func.func @copy_outlives_assign(%x: memref<4xf32>, %s: f32) -> memref<4xf32> {
  %0 = mgb.Reshape %x to [4] : memref<4xf32> -> memref<4xf32>
  mgb.assign %s, %x : f32, memref<4xf32>
  return %0 : memref<4xf32>
}

func.func @reads_before_and_after_assign(%x: memref<4xf32>, %s: f32)
    -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = mgb.Elemwise exp %x : (memref<4xf32>) -> tensor<4xf32>
  mgb.assign %s, %x : f32, memref<4xf32>
  %1 = mgb.Elemwise exp %x : (memref<4xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

func.func @equal_copies_stay_distinct(%x: tensor<4xf32>)
    -> (memref<4xf32>, memref<4xf32>) {
  %0 = mgb.Elemwise exp %x : (tensor<4xf32>) -> memref<4xf32>
  %1 = mgb.Elemwise exp %x : (tensor<4xf32>) -> memref<4xf32>
  return %0, %1 : memref<4xf32>, memref<4xf32>
}

func.func @assign_between_shuffles(%x: memref<2x2xf32>, %s: f32)
    -> tensor<2x2xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : memref<2x2xf32> -> tensor<2x2xf32>
  mgb.assign %s, %x : f32, memref<2x2xf32>
  %1 = mgb.Dimshuffle %0 [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

func.func @assign_between_reshapes(%x: memref<4xf32>, %s: f32)
    -> tensor<4xf32> {
  %0 = mgb.Reshape %x to [2, 2] : memref<4xf32> -> tensor<2x2xf32>
  mgb.assign %s, %x : f32, memref<4xf32>
  %1 = mgb.Reshape %0 to [4] : tensor<2x2xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @assign_between_conversions(%x: tensor<4xf32>, %s: f64)
    -> tensor<4xf32> {
  %0 = mgb.TypeCvt %x : tensor<4xf32> -> memref<4xf64>
  mgb.assign %s, %0 : f64, memref<4xf64>
  %1 = mgb.TypeCvt %0 : memref<4xf64> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
