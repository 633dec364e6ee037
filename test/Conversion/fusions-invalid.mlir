// RUN: mgb-opt %s --mgb-fusions-to-vector --split-input-file --verify-diagnostics

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @no_schedule(%x: !b, %y: !b) {
  // expected-error @below {{has no schedules: run --mgb-schedule first}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @composite(%x: !b, %y: !b) {
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id] {
  ^bb0(%in: !t):
    // expected-error @below {{has a composite mode: run --mgb-decompose first}}
    %0 = mgb.Elemwise relu %in : (!t) -> !t
    mgb.yield %0 : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @dimension_too_many(%x: !b, %y: !b) {
  // expected-error @below {{must list the dimensions [0, 1] and then [], each once}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<loop, loops = [[0], [1], [2]], lanes = 4>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @bad_merge(%x: !b, %y: !b) {
  // expected-error @below {{merges dimensions 1 and 0, which the layouts do not allow}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<loop, loops = [[1, 0]], lanes = 4>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @wrong_kind(%x: !b, %y: !b) {
  // expected-error @below {{is of kind 'row', but there are 1 parallel loops and 0 within a row}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<row, loops = [[0, 1]], lanes = 4>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @stages_a_reduction(%x: !b, %y: !b) {
  // expected-error @below {{stages op 0, which computes no row}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id] row_dims [1]
      schedules [#mgb.schedule<row, loops = [[0], [1]], lanes = 4, staged = [0]>] {
  ^bb0(%in: !t):
    %0 = mgb.Reduce sum %in axes [1] : !t -> tensor<4x1xf32>
    %1 = mgb.Elemwise sub %in, %0 : (!t, tensor<4x1xf32>) -> !t
    mgb.yield %1 : !t
  }
  return
}

// -----

!b = memref<4x600xf32>
!t = tensor<4x600xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @stages_too_much(%x: !b, %y: !b) {
  // expected-error @below {{stages rows, so they must be known to fit}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id] row_dims [1]
      schedules [#mgb.schedule<column, loops = [[0], [1]], lanes = 512, staged = [1]>] {
  ^bb0(%in: !t):
    %0 = mgb.Reduce sum %in axes [1] : !t -> tensor<4x1xf32>
    %1 = mgb.Elemwise sub %in, %0 : (!t, tensor<4x1xf32>) -> !t
    mgb.yield %1 : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @tile_of_one_loop(%x: !b, %y: !b) {
  // expected-error @below {{is of kind 'tile', but there are 1 parallel loops}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<tile, loops = [[0, 1]], lanes = 4>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @block_too_short(%x: !b, %y: !b) {
  // expected-error @below {{is known to hold all of the cross loop}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<channel, loops = [[0], [1]], lanes = 4, tile = 4, block = 4>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @panels_too_large(%x: !b, %y: !b) {
  // expected-error @below {{must have a tile whose panels fit}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<channel, loops = [[0], [1]], lanes = 4, tile = 65536, block = 8>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @splits_no_rows(%x: !b, %y: !b) {
  // expected-error @below {{splits rows, so must sweep them}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id]
      schedules [#mgb.schedule<loop, loops = [[0, 1]], lanes = 4, batch_size = 64>] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @row_of_other_length(%x: !b, %y: !b) {
  // expected-error @below {{has extents 6 and 4 along dimension 0}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [#id] row_dims [0] {
  ^bb0(%in: !t):
    %0 = mgb.Reduce sum %in axes [1] : !t -> tensor<4x1xf32>
    %1 = mgb.Elemwise sub %in, %0 : (!t, tensor<4x1xf32>) -> !t
    mgb.yield %1 : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @row_with_no_extent(%x: !b, %y: !b) {
  // expected-error @below {{has no output or reduction along dimension 2}}
  mgb.fusion ins(%x : !b) outs(%y : !b) maps [affine_map<(d0, d1, d2) -> (d0, d1)>] row_dims [2] {
  ^bb0(%in: !t):
    mgb.yield %in : !t
  }
  return
}

// -----

!b = memref<4x6xf32>
!t = tensor<4x6xf32>
#id = affine_map<(d0, d1) -> (d0, d1)>
func.func @reduction_read_along_the_row(%x: memref<6x6xf32>, %y: !b) {
  mgb.fusion ins(%x : memref<6x6xf32>) outs(%y : !b) maps [#id] row_dims [1] {
  ^bb0(%in: tensor<6x6xf32>):
    // expected-error @below {{must have one value in each row of its fusion}}
    %0 = mgb.Reduce sum %in axes [1] {keepdim = false} : tensor<6x6xf32> -> tensor<6xf32>
    %1 = mgb.Broadcast %0 to [4, 6] : tensor<6xf32> -> !t
    mgb.yield %1 : !t
  }
  return
}

// -----

!b = memref<4x4xf32>
!t = tensor<4x4xf32>
func.func @transposes_in_place(%x: !b) {
  // expected-error @below {{overwrites input 0, but does not read it element for element}}
  mgb.fusion ins(%x : !b) outs(%x : !b) maps [affine_map<(d0, d1) -> (d0, d1)>] {
  ^bb0(%in: !t):
    %0 = mgb.Dimshuffle %in [1, 0] : !t -> !t
    mgb.yield %0 : !t
  }
  return
}
