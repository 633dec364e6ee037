// RUN: mgb-opt %s --split-input-file --mgb-fuse --transform-interpreter --verify-diagnostics=only-expected

func.func @part_of_a_row(%x: tensor<4x6xf32>) -> tensor<4x1xf32> {
  // expected-error @below {{cannot be tiled: a tile must hold whole rows, but may hold only part of dimension 1}}
  %0 = mgb.Reduce sum %x axes [1] : tensor<4x6xf32> -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %fusion = transform.structured.match ops{["mgb.fusion"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:2 = transform.structured.tile_using_for %fusion tile_sizes [0, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

!t = tensor<4x6xf32>

func.func @consumer_cuts_rows(%x: !t) -> !t {
  %max = mgb.Reduce max %x axes [1] : !t -> tensor<4x1xf32>
  // expected-warning @below {{cannot join its consumer's tile: a tile must hold whole rows}}
  %0 = mgb.Elemwise sub %x, %max : (!t, tensor<4x1xf32>) -> !t
  %1 = linalg.exp ins(%0 : !t) outs(%x : !t) -> !t
  return %1 : !t
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:2 = transform.structured.fuse %exp tile_sizes [0, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @empty(%x: tensor<4x0xf32>) -> tensor<4x1xf32> {
  // expected-error @below {{an operand of type 'tensor<4x0xf32>' has no elements to slice}}
  %0 = mgb.Reduce sum %x axes [1] : tensor<4x0xf32> -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %fusion = transform.structured.match ops{["mgb.fusion"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:2 = transform.structured.tile_using_for %fusion tile_sizes [2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
