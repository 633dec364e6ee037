// RUN: mgb-opt %s --split-input-file --verify-diagnostics --mgb-fusions-to-gpu

func.func @unscheduled(%x: memref<8xf32>) {
  // expected-error @+1 {{has no GPU schedules: run --mgb-choose-gpu-schedules first}}
  mgb.fusion ins(%x : memref<8xf32>) outs(%x : memref<8xf32>) maps [affine_map<(d0) -> (d0)>] {
  ^bb0(%in: tensor<8xf32>):
    mgb.yield %in : tensor<8xf32>
  }
  return
}

// -----

func.func @missing_loop(%x: memref<8xf32>) {
  // expected-error @+1 {{has a schedule that must list the dimensions [0] and then [], each once}}
  mgb.fusion ins(%x : memref<8xf32>) outs(%x : memref<8xf32>) maps [affine_map<(d0) -> (d0)>]
      schedules [#mgb.gpu_schedule<loop, x = [], y = [], threads = 32, team = 32>] {
  ^bb0(%in: tensor<8xf32>):
    mgb.yield %in : tensor<8xf32>
  }
  return
}

// -----

func.func @wrong_kind(%x: memref<8xf32>) {
  // expected-error @+1 {{is of kind 'row' with 1 lanes, but has 1 loops in x and 0 in y, of which 0 are within a row}}
  mgb.fusion ins(%x : memref<8xf32>) outs(%x : memref<8xf32>) maps [affine_map<(d0) -> (d0)>]
      schedules [#mgb.gpu_schedule<row, x = [[0]], y = [], threads = 32, team = 32>] {
  ^bb0(%in: tensor<8xf32>):
    mgb.yield %in : tensor<8xf32>
  }
  return
}

// -----

func.func @part_of_a_warp(%x: memref<8xf32>) {
  // expected-error @+1 {{has 16 threads and a team of 16, but the device takes 32 to 1024 threads}}
  mgb.fusion ins(%x : memref<8xf32>) outs(%x : memref<8xf32>) maps [affine_map<(d0) -> (d0)>]
      schedules [#mgb.gpu_schedule<loop, x = [[0]], y = [], threads = 16, team = 16>] {
  ^bb0(%in: tensor<8xf32>):
    mgb.yield %in : tensor<8xf32>
  }
  return
}

// -----

func.func @too_much_shared(%x: memref<99x64xf64>, %sums: memref<1x64xf64>) {
  // expected-error @+1 {{needs 65536 bytes of shared memory, but the device has 49152}}
  mgb.fusion ins(%x : memref<99x64xf64>) outs(%sums : memref<1x64xf64>)
      maps [affine_map<(d0, d1) -> (0, d0)>] row_dims [1]
      schedules [#mgb.gpu_schedule<column, x = [[0]], y = [[1]], threads = 1024, team = 64, lanes = 8>] {
  ^bb0(%in: tensor<99x64xf64>):
    %0 = mgb.Reduce sum %in axes [0] : tensor<99x64xf64> -> tensor<1x64xf64>
    mgb.yield %0 : tensor<1x64xf64>
  }
  return
}
