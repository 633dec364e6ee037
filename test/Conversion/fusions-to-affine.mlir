// RUN: mgb-opt %s --mgb-fuse --mgb-convert-to-affine --mlir-print-local-scope | FileCheck %s --implicit-check-not=mgb.

// CHECK-LABEL: @views_become_indices
// CHECK: affine.for %[[I:.*]] = 0 to 3 {
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 4 {
// CHECK-NEXT: %[[X:.*]] = affine.load %arg0[-%[[J]] + 3, %[[I]] * 2]
// CHECK-NEXT: %[[Y:.*]] = math.exp %[[X]] : f32
// CHECK-NEXT: affine.store %[[Y]], %{{.*}}[%[[I]], %[[J]]]
func.func @views_become_indices(%x: tensor<4x6xf32>) -> tensor<3x4xf32> {
  %0 = mgb.Subtensor %x[3, 0] [4, 3] [-1, 2] : tensor<4x6xf32> -> tensor<4x3xf32>
  %1 = mgb.Dimshuffle %0 [1, 0] : tensor<4x3xf32> -> tensor<3x4xf32>
  %2 = mgb.Elemwise exp %1 : (tensor<3x4xf32>) -> tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// CHECK-LABEL: @flattening_needs_no_division
// CHECK: affine.for %[[I:.*]] = 0 to 4 {
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 6 {
// CHECK-NEXT: affine.load %arg0[%[[I]], %[[J]]]
// CHECK-NEXT: affine.store %{{.*}}[%[[I]] * 6 + %[[J]]]
func.func @flattening_needs_no_division(%x: tensor<4x6xf32>) -> tensor<24xf32> {
  %0 = mgb.Reshape %x to [24] : tensor<4x6xf32> -> tensor<24xf32>
  return %0 : tensor<24xf32>
}

// CHECK-LABEL: @concat_guards_its_loads
// CHECK: affine.if affine_set<(d0) : (-d0 + 1 >= 0)>
// CHECK-NEXT: affine.load %arg0
// CHECK: affine.if affine_set<(d0) : (d0 - 2 >= 0)>
// CHECK-NEXT: affine.load %arg1[%{{.*}} - 2]
// CHECK: arith.select
func.func @concat_guards_its_loads(%x: tensor<2xi32>, %y: tensor<3xi32>) -> tensor<5xi32> {
  %0 = mgb.Concat %x, %y axis 0 : (tensor<2xi32>, tensor<3xi32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: @long_sums_are_blocked
// CHECK: affine.for %[[BLOCK:.*]] = 0 to 1000 step 32 iter_args
// CHECK-NEXT: affine.for {{.*}}(%[[BLOCK]]) to min {{.*}} iter_args
func.func @long_sums_are_blocked(%x: tensor<1000xf32>) -> tensor<1xf32> {
  %0 = mgb.Reduce sum %x axes [0] : tensor<1000xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @storage_is_signless_bytes
// CHECK: affine.load {{.*}} : memref<4xi8>
// CHECK: arith.cmpi ult
// CHECK: affine.store {{.*}} : memref<4xi8>
func.func @storage_is_signless_bytes(%x: tensor<4xui8>, %y: ui8) -> tensor<4xi1> {
  %0 = mgb.Elemwise lt %x, %y : (tensor<4xui8>, ui8) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: func private @within_a_loop_kernel
// CHECK: affine.for
// CHECK: func @within_a_loop(
// CHECK: scf.for
// CHECK: call @within_a_loop_kernel
func.func @within_a_loop(%x: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = mgb.Elemwise add %x, %x : (memref<?xf32>, memref<?xf32>) -> memref<?xf32>
    mgb.assign %0, %x : memref<?xf32>, memref<?xf32>
  }
  mgb.return
}
