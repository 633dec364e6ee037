// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @no_outputs(%x: f32) {
  // expected-error @+1 {{requires at least one output}}
  "mgb.fusion"(%x) <{maps = [], operandSegmentSizes = array<i32: 1, 0, 0>}> ({
  ^bb0(%in: f32):
    "mgb.yield"() : () -> ()
  }) : (f32) -> ()
  return
}

// -----

func.func @no_map(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires a map for each of its 1 outputs, but has 0}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @tensors_and_buffers(%x: memref<2x3xf32>, %y: tensor<2x3xf32>) {
  // expected-error @+1 {{requires tensors or memrefs, but has both}}
  mgb.fusion ins(%y : tensor<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @no_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected the number of tensor results (0) to be equal to the number of output tensors (1)}}
  mgb.fusion ins(%x : tensor<2x3xf32>) outs(%x : tensor<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @too_many_dimensions(%x: memref<2x3xf32>) {
  // expected-error @+1 {{has 33 dimensions, but the limit is 32}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12, d13, d14, d15, d16, d17, d18, d19, d20, d21, d22, d23, d24, d25, d26, d27, d28, d29, d30, d31, d32) -> (d0, d1)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @row_dim_out_of_range(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires distinct row_dims below 2, but has 2}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] row_dims [2] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @row_dim_negative(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires distinct row_dims below 2, but has -1}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] row_dims [-1] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @row_dim_repeated(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires distinct row_dims below 2, but has 1}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] row_dims [1, 1] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @map_of_other_rank(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires the map of output 0 to take 2 dimensions to 2 axes}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @map_with_symbol(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires the map of output 0 to take 2 dimensions to 2 axes}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j)[n] -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @maps_of_two_spaces(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires the map of output 1 to take 2 dimensions to 2 axes}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x, %x : memref<2x3xf32>, memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>, affine_map<(i, j, k) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in, %in : tensor<2x3xf32>, tensor<2x3xf32>
  }
  return
}

// -----

func.func @map_repeats_dimension(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires the map of output 0 to give axis 1 a dimension of its own}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, i)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @map_computes(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires the map of output 0 to give axis 0 a dimension of its own}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i + 1, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @map_loops_over_unit_axis(%x: memref<1xf32>) {
  // expected-error @+1 {{requires the map of output 0 to give axis 0 the index 0}}
  mgb.fusion ins(%x : memref<1xf32>) outs(%x : memref<1xf32>)
      maps [affine_map<(i) -> (i)>] {
  ^bb0(%in: tensor<1xf32>):
    mgb.yield %in : tensor<1xf32>
  }
  return
}

// -----

func.func @map_omits_dimension(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires the map of output 0 to use all dimensions, or all but those of a row}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j, k) -> (i, j)>] row_dims [1] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @no_schedule(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires a list of #mgb.schedule, but has []}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>]
      schedules [] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @not_a_schedule(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires a list of #mgb.schedule, but has ["loop"]}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>]
      schedules ["loop"] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @no_fallback(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires a last schedule that always applies, but that one has a max_row}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>]
      schedules [#mgb.schedule<loop, loops = [[0, 1]], lanes = 4, max_row = 8>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}
