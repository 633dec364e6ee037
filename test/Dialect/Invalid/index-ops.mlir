// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @shuffle_axis_past_rank(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{names axis 2, but its operand has rank 2}}
  %0 = mgb.Dimshuffle %x [0, 2] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @shuffle_negative_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{names axis -2, but its operand has rank 2}}
  %0 = mgb.Dimshuffle %x [0, 1, -2] : tensor<2x3xf32> -> tensor<2x3x1xf32>
  return
}

// -----

func.func @shuffle_axis_past_32_bits(%x: tensor<4xf32>) {
  // expected-error @+1 {{integer value too large}}
  %0 = mgb.Dimshuffle %x [4294967295, 0] : tensor<4xf32> -> tensor<1x4xf32>
  return
}

// -----

func.func @shuffle_pattern_of_i64(%x: tensor<4xf32>) {
  // expected-error @+1 {{attribute 'pattern' failed to satisfy constraint}}
  %0 = "mgb.Dimshuffle"(%x) {pattern = [0]} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @shuffle_repeated_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{names axis 0 twice}}
  %0 = mgb.Dimshuffle %x [0, 0] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @shuffle_drops_elements(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires extent 1, to leave it out, on axis 1, but 3 is not 1}}
  %0 = mgb.Dimshuffle %x [0] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @shuffle_element(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'i32'}}
  %0 = mgb.Dimshuffle %x [0] : tensor<4xf32> -> tensor<4xi32>
  return
}

// -----

func.func @shuffle_shape(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives shape 3x2, but its result type has 2x3}}
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @broadcast_spare_operand(%x: f32, %n: index) {
  // expected-error @+1 {{requires 0 dynamic sizes, but has 1}}
  %0 = "mgb.Broadcast"(%x, %n) {static_sizes = array<i64: 4>}
      : (f32, index) -> tensor<4xf32>
  return
}

// -----

func.func @broadcast_element(%x: i32) {
  // expected-error @+1 {{requires the result to have element type 'i32', but it has 'f32'}}
  %0 = mgb.Broadcast %x to [4] : i32 -> tensor<4xf32>
  return
}

// -----

func.func @broadcast_drops_rank(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot broadcast 2x3 to 3: the rank would drop}}
  %0 = mgb.Broadcast %x to [3] : tensor<2x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @broadcast_shrinks(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot broadcast 2x3 to 1x3: axis 0 has extents 2 and 1}}
  %0 = mgb.Broadcast %x to [1, 3] : tensor<2x3xf32> -> tensor<1x3xf32>
  return
}

// -----

func.func @broadcast_negative_size(%x: f32) {
  // expected-error @+1 {{requires a size that is not negative on axis 0, but 0 exceeds -4}}
  %0 = mgb.Broadcast %x to [-4] : f32 -> tensor<?xf32>
  return
}

// -----

func.func @broadcast_shape(%x: f32) {
  // expected-error @+1 {{gives shape 3, but its result type has 4}}
  %0 = mgb.Broadcast %x to [3] : f32 -> tensor<4xf32>
  return
}

// -----

func.func @reshape_missing_operand(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires 1 dynamic sizes, but has 0}}
  %0 = "mgb.Reshape"(%x) {static_sizes = array<i64: -9223372036854775808>}
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @reshape_element(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'i32'}}
  %0 = mgb.Reshape %x to [4] : tensor<4xf32> -> tensor<4xi32>
  return
}

// -----

func.func @reshape_count(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires as many elements in its operand as in its result, but 6 is not 4}}
  %0 = mgb.Reshape %x to [4] : tensor<2x3xf32> -> tensor<4xf32>
  return
}

// -----

func.func @reshape_negative_size(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires a size that is not negative on axis 1, but 0 exceeds -1}}
  %0 = mgb.Reshape %x to [2, -1] : tensor<2x3xf32> -> tensor<2x?xf32>
  return
}

// -----

func.func @reshape_shape(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives shape 3x2, but its result type has 2x3}}
  %0 = mgb.Reshape %x to [3, 2] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_offsets(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires 1 offsets, but has 0}}
  %0 = mgb.Subtensor %x[] [4] [1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_sizes(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires 1 sizes, but has 2}}
  %0 = mgb.Subtensor %x[0] [4, 1] [1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_steps(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{requires 2 steps, but has 1}}
  %0 = mgb.Subtensor %x[0, 0] [2, 3] [1] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_offset_that_means_dynamic(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires 1 dynamic offsets, but has 0}}
  %0 = mgb.Subtensor %x[-9223372036854775808] [4] [1]
      : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_step_zero(%x: tensor<4xf32>) {
  // expected-error @+1 {{has step 0 on axis 0}}
  %0 = mgb.Subtensor %x[0] [4] [0] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_span_overflows(%x: tensor<4xf32>) {
  // expected-error @+1 {{has a last index beyond 64 bits on axis 0}}
  %0 = mgb.Subtensor %x[0] [5] [4611686018427387904]
      : tensor<4xf32> -> tensor<5xf32>
  return
}

// -----

func.func @slice_end_overflows(%x: tensor<4xf32>) {
  // expected-error @+1 {{has a last index beyond 64 bits on axis 0}}
  %0 = mgb.Subtensor %x[3] [2] [9223372036854775807]
      : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @slice_negative_size(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires a size that is not negative on axis 0}}
  %0 = mgb.Subtensor %x[2] [-1] [1] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @slice_starts_before(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires indices that are not negative on axis 0, but 0 exceeds -1}}
  %0 = mgb.Subtensor %x[-1] [4] [1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_starts_after(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires indices up to the operand's last on axis 0, but 4 exceeds 3}}
  %0 = mgb.Subtensor %x[4] [4] [-1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_ends_before(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires indices that are not negative on axis 0, but 0 exceeds -1}}
  %0 = mgb.Subtensor %x[2] [4] [-1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_ends_after(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires indices up to the operand's last on axis 0, but 4 exceeds 3}}
  %0 = mgb.Subtensor %x[0] [3] [2] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_element(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'i32'}}
  %0 = mgb.Subtensor %x[0] [4] [1] : tensor<4xf32> -> tensor<4xi32>
  return
}

// -----

func.func @slice_drops_rank(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives shape 1x3, but its result type has 3}}
  %0 = mgb.Subtensor %x[0, 0] [1, 3] [1, 1] : tensor<2x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @concat_nothing() {
  // expected-error @+1 {{requires at least one operand}}
  %0 = mgb.Concat axis 0 : () -> tensor<0xf32>
  return
}

// -----

func.func @concat_scalar(%x: f32) {
  // expected-error @+1 {{operand #0 must be variadic of ranked tensor or strided memref}}
  %0 = mgb.Concat %x axis 0 : (f32) -> tensor<1xf32>
  return
}

// -----

func.func @concat_ranks(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{requires operands of one rank, but has ranks 2 and 1}}
  %0 = mgb.Concat %x, %y axis 0
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  return
}

// -----

func.func @concat_elements(%x: tensor<4xf32>, %y: tensor<4xf16>) {
  // expected-error @+1 {{requires operand 1 to have element type 'f32', but it has 'f16'}}
  %0 = mgb.Concat %x, %y axis 0
      : (tensor<4xf32>, tensor<4xf16>) -> tensor<8xf32>
  return
}

// -----

func.func @concat_result_element(%x: tensor<4xf32>) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'i32'}}
  %0 = mgb.Concat %x axis 0 : (tensor<4xf32>) -> tensor<4xi32>
  return
}

// -----

func.func @concat_negative_axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{names axis -1, but its operand has rank 1}}
  %0 = mgb.Concat %x axis -1 : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @concat_other_extents(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{requires equal extents on axis 1, but 3 is not 4}}
  %0 = mgb.Concat %x, %y axis 0
      : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x?xf32>
  return
}

// -----

func.func @concat_overflows(%x: tensor<4611686018427387904xi8>) {
  // expected-error @+1 {{has an extent beyond 64 bits on axis 0}}
  %0 = mgb.Concat %x, %x axis 0
      : (tensor<4611686018427387904xi8>, tensor<4611686018427387904xi8>) -> tensor<?xi8>
  return
}

// -----

func.func @concat_shape(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives shape 8, but its result type has 4}}
  %0 = mgb.Concat %x, %x axis 0
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @set_too_few_steps(%x: tensor<4x6xf32>, %y: f32) {
  // expected-error @+1 {{requires 2 steps, but has 1}}
  %0 = mgb.SetSubtensor %x[0, 0] [2, 2] [1] to %y
      : (tensor<4x6xf32>, f32) -> tensor<4x6xf32>
  return
}

// -----

func.func @set_step_of_zero(%x: tensor<4x6xf32>, %y: f32) {
  // expected-error @+1 {{has step 0 on axis 1}}
  %0 = mgb.SetSubtensor %x[0, 0] [2, 2] [1, 0] to %y
      : (tensor<4x6xf32>, f32) -> tensor<4x6xf32>
  return
}

// -----

func.func @set_past_the_end(%x: tensor<4x6xf32>, %y: f32) {
  // expected-error @+1 {{requires indices up to the operand's last on axis 1, but 6 exceeds 5}}
  %0 = mgb.SetSubtensor %x[0, 4] [2, 2] [1, 2] to %y
      : (tensor<4x6xf32>, f32) -> tensor<4x6xf32>
  return
}

// -----

func.func @set_element_type(%x: tensor<4x6xf32>, %y: f64) {
  // expected-error @+1 {{requires the update to have element type 'f32', but it has 'f64'}}
  %0 = mgb.SetSubtensor %x[0, 0] [2, 2] [1, 1] to %y
      : (tensor<4x6xf32>, f64) -> tensor<4x6xf32>
  return
}

// -----

func.func @set_update_shape(%x: tensor<4x6xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{cannot broadcast 3 to 2x2: axis 1 has extents 3 and 2}}
  %0 = mgb.SetSubtensor %x[0, 0] [2, 2] [1, 1] to %y
      : (tensor<4x6xf32>, tensor<3xf32>) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_counts(%x: tensor<4x6xf32>, %i: i64) {
  // expected-error @+1 {{requires at least one axis, and indices for each, but has 2 axes and 1 arrays of indices}}
  %0 = mgb.Gather %x[%i] axes [0, 1]
      : (tensor<4x6xf32>, i64) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_axis(%x: tensor<4x6xf32>, %i: i64) {
  // expected-error @+1 {{names axis 2, but its operand has rank 2}}
  %0 = mgb.Gather %x[%i] axes [2]
      : (tensor<4x6xf32>, i64) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_axes_descend(%x: tensor<4x6xf32>, %i: i64) {
  // expected-error @+1 {{requires ascending axes, but has 0 after 1}}
  %0 = mgb.Gather %x[%i, %i] axes [1, 0]
      : (tensor<4x6xf32>, i64, i64) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_by_bools(%x: tensor<4x6xf32>, %i: i1) {
  // expected-error @+1 {{requires integer indices, but has 'i1'}}
  %0 = mgb.Gather %x[%i] axes [0]
      : (tensor<4x6xf32>, i1) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_rank(%x: tensor<4x6xf32>, %i: tensor<1x1x1xi64>) {
  // expected-error @+1 {{requires indices of rank at most 2, but has rank 3}}
  %0 = mgb.Gather %x[%i] axes [0]
      : (tensor<4x6xf32>, tensor<1x1x1xi64>) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_other_axes(%x: tensor<4x6xf32>, %i: tensor<5xi64>) {
  // expected-error @+1 {{cannot broadcast 1x6 with 5: axis 1 has extents 6 and 5}}
  %0 = mgb.Gather %x[%i] axes [0]
      : (tensor<4x6xf32>, tensor<5xi64>) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_indices_differ(%x: tensor<4x6xf32>, %i: tensor<5xi64>, %j: tensor<3xi64>) {
  // expected-error @+1 {{cannot broadcast 5 with 3: axis 0 has extents 5 and 3}}
  %0 = mgb.Gather %x[%i, %j] axes [0, 1]
      : (tensor<4x6xf32>, tensor<5xi64>, tensor<3xi64>) -> tensor<4x6xf32>
  return
}

// -----

func.func @gather_from_nothing(%x: tensor<0xf32>, %i: i64) {
  // expected-error @+1 {{requires at least one element on axis 0, but 1 exceeds 0}}
  %0 = mgb.Gather %x[%i] axes [0]
      : (tensor<0xf32>, i64) -> tensor<1xf32>
  return
}

// -----

func.func @gather_element_type(%x: tensor<4x6xf32>, %i: i64) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'f64'}}
  %0 = mgb.Gather %x[%i] axes [0]
      : (tensor<4x6xf32>, i64) -> tensor<1x6xf64>
  return
}

// -----

func.func @iota_axis() {
  // expected-error @+1 {{names axis 2, but has 2 sizes}}
  %0 = mgb.Iota [2, 3] axis 2 : tensor<2x3xi32>
  return
}

// -----

func.func @iota_size() {
  // expected-error @+1 {{requires a size that is not negative on axis 0, but 0 exceeds -2}}
  %0 = mgb.Iota [-2] axis 0 : tensor<?xi32>
  return
}
