// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: mgb-opt %s --mgb-set-target=target=x86-64 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SSE2
// RUN: mgb-opt %s --mgb-set-target=target=aarch64 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NEON

// CHECK-LABEL: func @scalar_calls_the_vector_function
// CHECK-NEXT:  vector.broadcast %arg0 : f64 to vector<2xf64>
// AVX512-NEXT: llvm.call @Sleef_finz_cbrtd2_u10avx2128(
// AVX2-NEXT:   llvm.call @Sleef_finz_cbrtd2_u10avx2128(
// SSE2-NEXT:   llvm.call @Sleef_cinz_cbrtd2_u10sse2(
// NEON-NEXT:   llvm.call @Sleef_finz_cbrtd2_u10advsimd(
// CHECK-NEXT:  vector.extract
// CHECK-NEXT:  return
func.func @scalar_calls_the_vector_function(%x: f64) -> f64 {
  %r = math.cbrt %x : f64
  return %r : f64
}

// CHECK-LABEL: func @one_call_for_each_register
// AVX512-COUNT-2: llvm.call @Sleef_finz_cbrtf16_u10avx512f(
// AVX2-COUNT-4:   llvm.call @Sleef_finz_cbrtf8_u10avx2(
// SSE2-COUNT-8:   llvm.call @Sleef_cinz_cbrtf4_u10sse2(
// NEON-COUNT-8:   llvm.call @Sleef_finz_cbrtf4_u10advsimd(
// CHECK-NOT:      llvm.call
// CHECK:          return
func.func @one_call_for_each_register(%x: vector<32xf32>) -> vector<32xf32> {
  %r = math.cbrt %x : vector<32xf32>
  return %r : vector<32xf32>
}

// CHECK-LABEL: func @short_vector_is_padded
// CHECK-NEXT: %[[X:.*]] = vector.shuffle %arg0, %arg0 [0, 1, 2, 2]
// CHECK-NEXT: %[[R:.*]] = llvm.call @Sleef_{{.}}inz_atanhf4_u10{{.*}}(%[[X]])
// CHECK-NEXT: vector.shuffle %[[R]], %[[R]] [0, 1, 2]
func.func @short_vector_is_padded(%x: vector<3xf32>) -> vector<3xf32> {
  %r = math.atanh %x : vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: func @tiny_argument_is_its_own_result
// CHECK: llvm.call @Sleef_{{.}}inz_tand2{{.*}}
// CHECK: %[[R:.*]] = vector.extract
// CHECK: arith.select %{{.*}}, %arg0, %[[R]]
func.func @tiny_argument_is_its_own_result(%x: f64) -> f64 {
  %r = math.tan %x : f64
  return %r : f64
}

// CHECK-LABEL: func @early_overflow_is_mended
// CHECK:      %[[R:.*]] = llvm.call @Sleef_{{.}}inz_acoshf4
// CHECK:      arith.constant dense<1.1529215E+18>
// CHECK-NEXT: %[[HUGE:.*]] = arith.cmpf ogt
// CHECK-NEXT: %[[ANY:.*]] = vector.reduction <or>, %[[HUGE]]
// CHECK-NEXT: scf.if %[[ANY]]
// CHECK:        arith.select %[[HUGE]], %{{.*}}, %[[R]]
// CHECK:      else
// CHECK-NEXT:   scf.yield %[[R]]
func.func @early_overflow_is_mended(%x: vector<4xf32>) -> vector<4xf32> {
  %r = math.acosh %x : vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: func @extreme_power_is_left_to_c
// CHECK:      llvm.call @Sleef_{{.}}inz_powd2
// CHECK:      scf.if
// CHECK-NEXT:   llvm.intr.pow(%arg0, %arg1)
func.func @extreme_power_is_left_to_c(%x: f64, %y: f64) -> f64 {
  %r = math.powf %x, %y : f64
  return %r : f64
}

// CHECK-LABEL: func @huge_angle_takes_a_branch
// AVX512: scf.if
// AVX2:   scf.if
// NEON:   scf.if
// CHECK:  llvm.call @Sleef_{{.}}inz_sind2
func.func @huge_angle_takes_a_branch(%x: vector<2xf64>) -> vector<2xf64> {
  %r = math.sin %x : vector<2xf64>
  return %r : vector<2xf64>
}

// Each function is declared once, and may be hoisted or removed.
// CHECK:     llvm.func @Sleef_{{.}}inz_cbrtf{{.*}} attributes {memory_effects = {{.*}}no_unwind, will_return}
// CHECK-NOT: llvm.func @Sleef_{{.}}inz_cbrtf
// AVX2:      llvm.func @Sleef_finz_sind2{{.*}} passthrough = ["cold"]
