// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @unknown_mode(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'mode' failed to satisfy constraint: reduction mode}}
  %0 = "mgb.Reduce"(%x) {mode = 6 : i32, axes = array<i64>}
      : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @axes_as_list(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'axes' failed to satisfy constraint}}
  %0 = "mgb.Reduce"(%x) {mode = 0 : i32, axes = [0]}
      : (tensor<2x3xf32>) -> tensor<1x3xf32>
  return
}

// -----

func.func @axis_past_rank(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{names axis 2, but its operand has rank 2}}
  %0 = mgb.Reduce sum %x axes [2] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @negative_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{names axis -1, but its operand has rank 2}}
  %0 = mgb.Reduce sum %x axes [-1] : tensor<2x3xf32> -> tensor<2x1xf32>
  return
}

// -----

func.func @descending_axes(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires ascending axes, but has 0 after 1}}
  %0 = mgb.Reduce sum %x axes [1, 0] : tensor<2x3xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @repeated_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires ascending axes, but has 1 after 1}}
  %0 = mgb.Reduce sum %x axes [1, 1] : tensor<2x3xf32> -> tensor<2x1xf32>
  return
}

// -----

func.func @mean_of_integers(%x: tensor<4xi32>) {
  // expected-error @+1 {{mode 'mean' takes float elements, but has 'i32'}}
  %0 = mgb.Reduce mean %x axes [0] : tensor<4xi32> -> tensor<1xi32>
  return
}

// -----

func.func @sum_of_bools(%x: tensor<4xi1>) {
  // expected-error @+1 {{mode 'sum' takes float or integer elements, but has 'i1'}}
  %0 = mgb.Reduce sum %x axes [0] : tensor<4xi1> -> tensor<1xi1>
  return
}

// -----

func.func @wider_sum(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'f64'}}
  %0 = mgb.Reduce sum %x axes [0] : tensor<2x3xf32> -> tensor<1x3xf64>
  return
}

// -----

func.func @narrow_position(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires the result to have element type 'i64', but it has 'i32'}}
  %0 = mgb.Reduce argmax %x axes [0] : tensor<2x3xf32> -> tensor<1x3xi32>
  return
}

// -----

func.func @axes_are_kept(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives shape 1x3, but its result type has 3}}
  %0 = mgb.Reduce sum %x axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @least_of_none(%x: tensor<2x0xf32>) {
  // expected-error @+1 {{requires at least one element on axis 1, but 1 exceeds 0}}
  %0 = mgb.Reduce min %x axes [1] : tensor<2x0xf32> -> tensor<2x1xf32>
  return
}

// -----

func.func @position_in_none(%x: tensor<0xf32>) {
  // expected-error @+1 {{requires at least one element on axis 0}}
  %0 = mgb.Reduce argmax %x axes [0] : tensor<0xf32> -> tensor<1xi64>
  return
}
