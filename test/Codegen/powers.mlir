// RUN: mgb-opt %s --mgb-fuse --mgb-convert-to-affine --mgb-set-target=target=x86-64-v3 \
// RUN:   --mgb-lower-math | FileCheck %s

// CHECK-LABEL: func @cube_of_f32
// CHECK:      %[[X:.*]] = affine.load
// CHECK:      %[[SQUARE:.*]] = arith.mulf %[[X]], %[[X]]
// CHECK-NEXT: %[[CUBE:.*]] = arith.mulf %[[SQUARE]], %[[X]]
// CHECK-NEXT: affine.store %[[CUBE]]
func.func @cube_of_f32(%x: tensor<8xf32>) -> tensor<8xf32> {
  %three = mgb.sconst 3.0 : f32
  %r = mgb.Elemwise pow %x, %three : (tensor<8xf32>, f32) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// Two roundings would miss f64's bound.
// CHECK-LABEL: func @cube_of_f64
// CHECK-COUNT-3: math.fma
// CHECK-NOT:     math.fma
// CHECK:         scf.if
// CHECK:           llvm.call @Sleef_finz_pow
func.func @cube_of_f64(%x: tensor<8xf64>) -> tensor<8xf64> {
  %three = mgb.sconst 3.0 : f64
  %r = mgb.Elemwise pow %x, %three : (tensor<8xf64>, f64) -> tensor<8xf64>
  return %r : tensor<8xf64>
}
