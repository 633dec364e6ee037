// RUN: mgb-opt %s --split-input-file --mgb-fuse --mgb-convert-to-affine | FileCheck %s

// CHECK-LABEL: @relaxed
// CHECK: arith.mulf {{.*}} fastmath<reassoc,arcp,contract>
// CHECK: arith.addf {{.*}} fastmath<reassoc,arcp,contract>
// CHECK: math.exp %{{[0-9]+}} : f32
module attributes {mgb.fastmath} {
  func.func @relaxed(%x: f32) -> f32 {
    %0 = mgb.Elemwise fuse_mul_add3 %x, %x, %x : (f32, f32, f32) -> f32
    %1 = mgb.Elemwise exp %0 : (f32) -> f32
    return %1 : f32
  }
}

// -----

// CHECK-LABEL: @exact
// CHECK-NOT: fastmath
func.func @exact(%x: f32) -> f32 {
  %0 = mgb.Elemwise fuse_mul_add3 %x, %x, %x : (f32, f32, f32) -> f32
  return %0 : f32
}
