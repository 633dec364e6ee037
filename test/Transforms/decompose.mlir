// RUN: mgb-opt %s --mgb-decompose | FileCheck %s

// CHECK-LABEL: @shares_repeated_terms
// CHECK: mgb.Elemwise exp
// CHECK-NOT: mgb.Elemwise exp
// CHECK: %[[R:.*]] = mgb.Elemwise true_div {{.*}} {name = "gate"}
// CHECK: return %[[R]]
func.func @shares_repeated_terms(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = mgb.Elemwise sigmoid %x {name = "gate"} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @halves_round_once
// CHECK-NEXT: mgb.TypeCvt %arg0 : tensor<4xf16> -> tensor<4xf32>
// CHECK-NOT: f16
// CHECK: mgb.Elemwise erfc
// CHECK-NEXT: mgb.Elemwise mul
// CHECK-NEXT: mgb.TypeCvt %{{.*}} : tensor<4xf32> -> tensor<4xf16>
func.func @halves_round_once(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = mgb.Elemwise gelu %x : (tensor<4xf16>) -> tensor<4xf16>
  return %0 : tensor<4xf16>
}

// CHECK-LABEL: @fuse_modes_round_each_step
// CHECK-NEXT: %[[P:.*]] = mgb.Elemwise mul %arg0, %arg0 : (tensor<4xf16>, tensor<4xf16>) -> tensor<4xf16>
// CHECK-NEXT: mgb.Elemwise add %[[P]], %arg1 : (tensor<4xf16>, tensor<?x1xf16>) -> tensor<?x4xf16>
func.func @fuse_modes_round_each_step(%x: tensor<4xf16>, %z: tensor<?x1xf16>) -> tensor<?x4xf16> {
  %0 = mgb.Elemwise fuse_mul_add3 %x, %x, %z
      : (tensor<4xf16>, tensor<4xf16>, tensor<?x1xf16>) -> tensor<?x4xf16>
  return %0 : tensor<?x4xf16>
}

// CHECK-LABEL: @predicate_as_number
// CHECK-NEXT: %[[NAN:.*]] = mgb.Elemwise neq %arg0, %arg0 : (f32, f32) -> i1
// CHECK-NEXT: mgb.TypeCvt %[[NAN]] : i1 -> f32
func.func @predicate_as_number(%x: f32) -> f32 {
  %0 = mgb.Elemwise isnan %x : (f32) -> f32
  return %0 : f32
}
