// RUN: mgb-opt %s --mgb-set-target=target=znver4 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,F16C
// RUN: mgb-opt %s --mgb-set-target=target=x86-64 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SSE2

// The processor's own conversion would flush subnormals.
// CHECK-LABEL: func @to_bf16
// CHECK-NOT: arith.truncf
// CHECK:     arith.constant dense<32767>
// CHECK:     arith.trunci
// CHECK-NEXT: arith.bitcast {{.*}} to vector<16xbf16>
func.func @to_bf16(%x: vector<16xf32>) -> vector<16xbf16> {
  %r = arith.truncf %x : vector<16xf32> to vector<16xbf16>
  return %r : vector<16xbf16>
}

// CHECK-LABEL: func @from_bf16
// CHECK: arith.shli
// CHECK: arith.extf {{.*}} f32 to f64
func.func @from_bf16(%x: bf16) -> f64 {
  %r = arith.extf %x : bf16 to f64
  return %r : f64
}

// CHECK-LABEL: func @f64_rounds_to_odd_first
// CHECK:    arith.truncf %arg0 : vector<8xf64> to vector<8xf32>
// CHECK:    arith.ori
// F16C:     arith.truncf {{.*}} vector<8xf32> to vector<8xf16>
// SSE2-NOT: arith.truncf
// SSE2:     arith.bitcast {{.*}} to vector<8xf16>
func.func @f64_rounds_to_odd_first(%x: vector<8xf64>) -> vector<8xf16> {
  %r = arith.truncf %x : vector<8xf64> to vector<8xf16>
  return %r : vector<8xf16>
}

// CHECK-LABEL: func @from_f16
// F16C-NEXT: arith.extf
// F16C-NEXT: "llvm.arithmetic.fence"
// SSE2-NOT:  arith.extf
// CHECK:     return
func.func @from_f16(%x: vector<8xf16>) -> vector<8xf32> {
  %r = arith.extf %x : vector<8xf16> to vector<8xf32>
  return %r : vector<8xf32>
}

// CHECK-LABEL: func @integer_goes_through_f32
// CHECK-NEXT: arith.uitofp %arg0 : i32 to f32
// CHECK:      arith.bitcast {{.*}} to bf16
func.func @integer_goes_through_f32(%x: i32) -> bf16 {
  %r = arith.uitofp %x : i32 to bf16
  return %r : bf16
}

// CHECK-LABEL: func @function_is_computed_in_f32
// CHECK: llvm.call @Sleef_{{.}}inz_cbrtf4
// CHECK: arith.bitcast {{.*}} to bf16
func.func @function_is_computed_in_f32(%x: bf16) -> bf16 {
  %r = math.cbrt %x : bf16
  return %r : bf16
}

// CHECK-LABEL: func @product_of_bf16_needs_no_test_for_nan
// CHECK-NOT: arith.cmpf
// CHECK:     return
func.func @product_of_bf16_needs_no_test_for_nan(%x: bf16) -> bf16 {
  %wide = arith.extf %x : bf16 to f32
  %square = arith.mulf %wide, %wide : f32
  %r = arith.truncf %square : f32 to bf16
  return %r : bf16
}
