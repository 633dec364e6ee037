// RUN: mgb-opt %s --split-input-file --mgb-fuse --transform-interpreter --cse | FileCheck %s

// Cuts pass through a transpose, a broadcast and shifted slices to the inputs.
// CHECK: #[[NEXT:.*]] = affine_map<(d0) -> (d0 + 1)>
// CHECK-LABEL: @differences
// CHECK: scf.for %[[I:.*]] = %c0
// CHECK-DAG: tensor.extract_slice %arg0[%[[I]], 0] [4, 6]
// CHECK-DAG: %[[J:.*]] = affine.apply #[[NEXT]](%[[I]])
// CHECK-DAG: tensor.extract_slice %arg0[%[[J]], 0] [4, 6]
// CHECK-DAG: tensor.extract_slice %arg1[%[[I]]] [4]
// CHECK: mgb.fusion {{.*}} outs(%{{.*}} : tensor<6x4xf32>)
func.func @differences(%x: tensor<9x6xf32>, %scale: tensor<8xf32>) -> tensor<6x8xf32> {
  %0 = mgb.Subtensor %x[0, 0] [8, 6] [1, 1] : tensor<9x6xf32> -> tensor<8x6xf32>
  %1 = mgb.Subtensor %x[1, 0] [8, 6] [1, 1] : tensor<9x6xf32> -> tensor<8x6xf32>
  %2 = mgb.Elemwise sub %1, %0 : (tensor<8x6xf32>, tensor<8x6xf32>) -> tensor<8x6xf32>
  %3 = mgb.Dimshuffle %2 [1, 0] : tensor<8x6xf32> -> tensor<6x8xf32>
  %4 = mgb.Elemwise mul %3, %scale : (tensor<6x8xf32>, tensor<8xf32>) -> tensor<6x8xf32>
  return %4 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %fusion = transform.structured.match ops{["mgb.fusion"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:2 = transform.structured.tile_using_for %fusion tile_sizes [0, 4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A cut of the joined axis is made after the concat, and the other before it.
// CHECK-LABEL: @joined
// CHECK: mgb.fusion
// CHECK: %[[JOINED:.*]] = mgb.Concat {{.*}} -> tensor<2x12xf32>
// CHECK-NEXT: mgb.Subtensor %[[JOINED]][0, %{{.*}}] [2, 4] [1, 1]
func.func @joined(%x: tensor<4x6xf32>) -> tensor<4x12xf32> {
  %0 = mgb.Concat %x, %x axis 1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x12xf32>
  return %0 : tensor<4x12xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %fusion = transform.structured.match ops{["mgb.fusion"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %fusion tile_sizes [2, 4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A fusion on memrefs takes subviews. A dimension of extent 1 disappears.
// CHECK: #[[MAP:.*]] = affine_map<(d0) -> (0, d0)>
// CHECK-LABEL: @buffers
// CHECK: memref.subview %arg0[%{{.*}}, 0] [1, 6]
// CHECK: memref.subview %arg1[%{{.*}}, 0] [1, 6]
// CHECK: mgb.fusion {{.*}} maps [#[[MAP]]]
func.func @buffers(%x: memref<4x6xf32>, %y: memref<4x6xf32>) {
  mgb.fusion ins(%x : memref<4x6xf32>) outs(%y : memref<4x6xf32>)
      maps [affine_map<(d0, d1) -> (d0, d1)>] {
  ^bb0(%in: tensor<4x6xf32>):
    mgb.yield %in : tensor<4x6xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %fusion = transform.structured.match ops{["mgb.fusion"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:2 = transform.structured.tile_using_for %fusion tile_sizes [1]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
