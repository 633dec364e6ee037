// RUN: mgb-opt %s --mgb-lower-source-math --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-DAG:   func.func private @mgb_maximumf_f32(%{{.*}}: f32, %{{.*}}: f32) -> f32
// CHECK-DAG:   func.func private @mgb_extf_bf16_f32(%{{.*}}: bf16) -> f32
// CHECK-LABEL: @calls
// CHECK-NEXT:    call @mgb_extf_bf16_f32
// CHECK-NEXT:    call @expf
// CHECK-NEXT:    math.sqrt
// CHECK-COUNT-2: call @mgb_maximumf_f32(
// CHECK:       func.func private @expf(f32) -> f32 attributes {mgb.pure, mgb.source = ""}
func.func @calls(%x: bf16) -> f32 {
  %0 = arith.extf %x : bf16 to f32
  %1 = math.exp %0 : f32
  %2 = math.sqrt %1 : f32
  %3 = arith.maximumf %0, %2 : f32
  %4 = arith.maximumf %1, %3 : f32
  return %4 : f32
}

// -----

func.func @narrow(%x: f16) -> f16 {
  // expected-error @+1 {{must work on f32 or f64}}
  %0 = math.exp %x : f16
  return %0 : f16
}
