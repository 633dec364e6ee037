// RUN: mgb-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{requires each loop to list dimensions, but has 0 : i64}}
#schedule = #mgb.schedule<loop, loops = [0], lanes = 4>

// -----

// expected-error @+1 {{requires each loop to list dimensions, but has []}}
#schedule = #mgb.schedule<loop, loops = [[]], lanes = 4>

// -----

// expected-error @+1 {{requires each loop to list dimensions, but has [-1]}}
#schedule = #mgb.schedule<loop, loops = [[-1]], lanes = 4>

// -----

// expected-error @+1 {{requires each loop to list dimensions, but has [0 : i8]}}
#schedule = #mgb.schedule<loop, loops = [[0 : i8]], lanes = 4>

// -----

// expected-error @+1 {{requires lanes times unroll to be a power of 2 up to 512, but it is 0}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 0>

// -----

// expected-error @+1 {{a power of 2 up to 512, but it is 12}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 4, unroll = 3>

// -----

// expected-error @+1 {{a power of 2 up to 512, but it is 4294967296}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 65536, unroll = 65536>

// -----

// expected-error @+1 {{requires its sizes to be positive and below 2^31, but has 0}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 4, task_size = 0>

// -----

// expected-error @+1 {{below 2^31, but has 2147483648}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 4, max_row = 2147483648>

// -----

// expected-error @+1 {{requires staged to list positions, but has ["exp"]}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 4, staged = ["exp"]>

// -----

// expected-error @+1 {{struct is missing required parameter: loops}}
#schedule = #mgb.schedule<loop, lanes = 4>

// -----

// expected-error @+1 {{requires vector_bits of 128, 256 or 512, but has 64}}
#target = #mgb.target<triple = "", cpu = "", features = "", vector_bits = 64, cache_bytes = 1>

// -----

// expected-error @+1 {{has 'mgb.target', which must be an #mgb.target on a module}}
module attributes {mgb.target = "native"} {}

// -----

#target = #mgb.target<triple = "", cpu = "", features = "", vector_bits = 128, cache_bytes = 1>
// expected-error @+1 {{has 'mgb.target', which must be an #mgb.target on a module}}
func.func private @f() attributes {mgb.target = #target}

// -----

// expected-error @+1 {{requires at most 64 copies, but has 65}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 4, copies = 65>

// -----

// expected-error @+1 {{requires a tile of whole steps of 8, but has 12}}
#schedule = #mgb.schedule<loop, loops = [], lanes = 4, unroll = 2, tile = 12>
