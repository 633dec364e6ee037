// RUN: mgb-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{requires each loop to list dimensions, but has []}}
#s = #mgb.gpu_schedule<row, x = [[0]], y = [[]], threads = 32, team = 32>

// -----

// expected-error @+1 {{requires threads, team and lanes to be powers of 2, but has 3}}
#s = #mgb.gpu_schedule<row, x = [[0]], y = [], threads = 32, team = 32, lanes = 3>

// -----

// expected-error @+1 {{requires lanes times unroll to be from 1 to 128, but it is 0}}
#s = #mgb.gpu_schedule<row, x = [[0]], y = [], threads = 32, team = 32, unroll = 0>

// -----

// expected-error @+1 {{of kind 'loop' cannot have a team of 32 among 64 threads}}
#s = #mgb.gpu_schedule<loop, x = [[0]], y = [], threads = 64, team = 32>

// -----

// expected-error @+1 {{of kind 'column' cannot have a team of 64 among 32 threads}}
#s = #mgb.gpu_schedule<column, x = [[0]], y = [[1]], threads = 32, team = 64>

// -----

// expected-error @+1 {{requires a transpose with lanes to be aligned}}
#s = #mgb.gpu_schedule<transpose, x = [[0]], y = [[1]], threads = 32, team = 4, lanes = 4>

// -----

// expected-error @+1 {{of kind 'loop' has no rows to limit or split}}
#s = #mgb.gpu_schedule<loop, x = [[0]], y = [], threads = 32, team = 32, blocks = 8>

// -----

// expected-error @+1 {{requires min_row, max_row and blocks to be positive, and at most 65536 blocks}}
#s = #mgb.gpu_schedule<row, x = [[0]], y = [], threads = 32, team = 32, max_row = 0>

// -----

func.func @last_has_conditions(%x: memref<8xf32>) {
  // expected-error @+1 {{requires a last schedule that always applies, but that one has conditions}}
  mgb.fusion ins(%x : memref<8xf32>) outs(%x : memref<8xf32>) maps [affine_map<(d0) -> (d0)>]
      schedules [#mgb.gpu_schedule<loop, x = [[0]], y = [], threads = 32, team = 32, aligned = true>] {
  ^bb0(%in: tensor<8xf32>):
    mgb.yield %in : tensor<8xf32>
  }
  return
}

// -----

// expected-error @+1 {{cannot have a warp_size of 64 on nvptx64}}
#t = #mgb.target<triple = "nvptx64", cpu = "", features = "", vector_bits = 128, cache_bytes = 49152, warp_size = 64, max_threads = 256>

// -----

// expected-error @+1 {{requires max_threads to be a power of 2 from the warp_size to 1024, but has 16}}
#t = #mgb.target<triple = "nvptx64", cpu = "", features = "", vector_bits = 128, cache_bytes = 49152, warp_size = 32, max_threads = 16>

// -----

// expected-error @+1 {{requires a GPU to have vector_bits of 128, and cache_bytes of at least 16384}}
#t = #mgb.target<triple = "nvptx64", cpu = "", features = "", vector_bits = 128, cache_bytes = 64, warp_size = 32, max_threads = 256>

// -----

// expected-error @+1 {{has a warp_size, but x86_64 is not a GPU}}
#t = #mgb.target<triple = "x86_64", cpu = "", features = "", vector_bits = 128, cache_bytes = 64, warp_size = 32>

// -----

// expected-error @+1 {{requires a CPU as 'mgb.target', and a GPU as 'mgb.device'}}
module attributes {mgb.device = #mgb.target<triple = "x86_64", cpu = "", features = "", vector_bits = 128, cache_bytes = 64>} {}
