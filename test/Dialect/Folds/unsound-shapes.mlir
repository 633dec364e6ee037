// Folds that would move elements, or drop a check on extents that is due when
// the function runs. Nothing here may change.

// RUN: mgb-opt %s -o %t
// RUN: mgb-opt %s --canonicalize --cse | diff %t -

func.func @neutral_but_stretching(%x: tensor<1xf32>) -> tensor<4xf32> {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %0 = mgb.Elemwise mul %x, %ones
      : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @neutral_but_requiring_an_extent(%x: tensor<?xf32>)
    -> tensor<?xf32> {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %0 = mgb.Elemwise mul %x, %ones
      : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @constants_that_give_a_tensor() -> tensor<f32> {
  %c = mgb.sconst 3.0 : f32
  %0 = mgb.Elemwise add %c, %c : (f32, f32) -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @negations_state_an_extent(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise negate %x : (tensor<?xf32>) -> tensor<4xf32>
  %1 = mgb.Elemwise negate %0 : (tensor<4xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @conversions_state_an_extent(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.TypeCvt %x : tensor<?xf32> -> tensor<4xf64>
  %1 = mgb.TypeCvt %0 : tensor<4xf64> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @shuffles_state_an_extent(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<?x2xf32> -> tensor<2x3xf32>
  %1 = mgb.Dimshuffle %0 [1, 0] : tensor<2x3xf32> -> tensor<?x2xf32>
  return %1 : tensor<?x2xf32>
}

func.func @extreme_of_unknown_extent(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Reduce max %x axes [0] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @transpose_of_a_square(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

func.func @reversal(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mgb.Subtensor %x[3] [4] [-1] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @unknown_offset(%x: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %0 = mgb.Subtensor %x[%n] [4] [1] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @unknown_sizes(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = mgb.Broadcast %x to [%n] : tensor<?xf32> -> tensor<?xf32>
  %1 = mgb.Reshape %0 to [%n] : tensor<?xf32> -> tensor<?xf32>
  %2 = mgb.Subtensor %1[0] [%n] [1] : tensor<?xf32> -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

func.func @hidden_sizes(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Broadcast %x to [4] : tensor<?xf32> -> tensor<?xf32>
  %1 = mgb.Reshape %0 to [4] : tensor<?xf32> -> tensor<?xf32>
  %2 = mgb.Subtensor %1[0] [4] [1] : tensor<?xf32> -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

func.func @reshape_through_unknown_size(%x: tensor<4xf32>, %n: index)
    -> tensor<4xf32> {
  %0 = mgb.Reshape %x to [%n, 2] : tensor<4xf32> -> tensor<2x2xf32>
  %1 = mgb.Reshape %0 to [4] : tensor<2x2xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

func.func @concat_with_itself(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Concat %x, %x axis 0
      : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @slice_that_may_not_fit(%x: tensor<?xf32>, %y: tensor<3xf32>)
    -> tensor<3xf32> {
  %0 = mgb.SetSubtensor %x[1] [3] [1] to %y
      : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  %1 = mgb.Subtensor %0[1] [3] [1] : tensor<?xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}
