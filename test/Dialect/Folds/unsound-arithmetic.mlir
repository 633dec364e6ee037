// Folds that hold for real numbers, but not for ours. Nothing here may change.

// RUN: mgb-opt %s -o %t
// RUN: mgb-opt %s --canonicalize --cse | diff %t -

// -0 + 0 is +0.
func.func @plus_zero(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = mgb.sconst 0.0 : f32
  %0 = mgb.Elemwise add %x, %c : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -0 - -0 is +0.
func.func @minus_minus_zero(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = mgb.sconst -0.0 : f32
  %0 = mgb.Elemwise sub %x, %c : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// This is -x.
func.func @zero_minus(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = mgb.sconst 0.0 : f32
  %0 = mgb.Elemwise sub %c, %x : (f32, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// This is the reciprocal.
func.func @one_over(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = mgb.sconst 1.0 : f32
  %0 = mgb.Elemwise true_div %c, %x : (f32, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// NaN and infinities give NaN, and negative numbers -0.
func.func @times_zero(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = mgb.sconst 0.0 : f32
  %0 = mgb.Elemwise mul %x, %c : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// Multiplying by a third rounds differently.
func.func @over_three(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c = mgb.sconst 3.0 : f32
  %0 = mgb.Elemwise true_div %x, %c : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// Infinities give NaN.
func.func @minus_itself(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise sub %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// 0 gives NaN.
func.func @over_itself(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise true_div %x, %x
      : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// NaN gives 0.
func.func @equals_itself(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise eq %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// exp overflows.
func.func @log_of_exp(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = mgb.Elemwise log %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// Each sum is rounded.
func.func @reassociation(%x: f32) -> f32 {
  %c = mgb.sconst 3.0 : f32
  %0 = mgb.Elemwise add %x, %c : (f32, f32) -> f32
  %1 = mgb.Elemwise add %0, %c : (f32, f32) -> f32
  return %1 : f32
}

// This is x - 1.
func.func @negate_of_not(%x: i32) -> i32 {
  %0 = mgb.Elemwise negate %x : (i32) -> i32
  %1 = mgb.Elemwise not %0 : (i32) -> i32
  return %1 : i32
}

// The host's exp has other bits than ours.
func.func @maths_function() -> f32 {
  %c = mgb.sconst 3.0 : f32
  %0 = mgb.Elemwise exp %c : (f32) -> f32
  return %0 : f32
}

// The machine decides the sign of a NaN.
func.func @makes_nan() -> f32 {
  %c = mgb.sconst 0.0 : f32
  %0 = mgb.Elemwise true_div %c, %c : (f32, f32) -> f32
  return %0 : f32
}

func.func @converts_nan() -> f16 {
  %c = mgb.sconst 0x7FA00001 : f32
  %0 = mgb.TypeCvt %c : f32 -> f16
  return %0 : f16
}

func.func @through_narrower_float(%x: f32) -> f32 {
  %0 = mgb.TypeCvt %x : f32 -> f16
  %1 = mgb.TypeCvt %0 : f16 -> f32
  return %1 : f32
}

func.func @through_other_half(%x: f16) -> f16 {
  %0 = mgb.TypeCvt %x : f16 -> bf16
  %1 = mgb.TypeCvt %0 : bf16 -> f16
  return %1 : f16
}

func.func @through_narrower_integer(%x: i32) -> i32 {
  %0 = mgb.TypeCvt %x : i32 -> i8
  %1 = mgb.TypeCvt %0 : i8 -> i32
  return %1 : i32
}

func.func @through_bool(%x: i8) -> i8 {
  %0 = mgb.TypeCvt %x : i8 -> i1
  %1 = mgb.TypeCvt %0 : i1 -> i8
  return %1 : i8
}

func.func @float_through_integer(%x: f32) -> f32 {
  %0 = mgb.TypeCvt %x : f32 -> i64
  %1 = mgb.TypeCvt %0 : i64 -> f32
  return %1 : f32
}

func.func @integer_through_float(%x: i32) -> i32 {
  %0 = mgb.TypeCvt %x : i32 -> f32
  %1 = mgb.TypeCvt %0 : f32 -> i32
  return %1 : i32
}

// This is x².
func.func @sum_of_one_element(%x: tensor<1xf32>) -> tensor<1xf32> {
  %0 = mgb.Reduce sum_sqr %x axes [0] : tensor<1xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

func.func @position_of_one_element(%x: tensor<1xi64>) -> tensor<1xi64> {
  %0 = mgb.Reduce argmax %x axes [0] : tensor<1xi64> -> tensor<1xi64>
  return %0 : tensor<1xi64>
}
