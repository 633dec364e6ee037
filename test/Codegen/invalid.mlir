// RUN: mgb-opt %s --mgb-lower-math --split-input-file --verify-diagnostics

func.func @matrix(%x: vector<2x4xf32>) -> vector<2x4xf32> {
  // expected-error @below {{'math.exp' op must work on scalars or fixed 1-D vectors of f16, bf16, f32 or f64, but has 'vector<2x4xf32>'}}
  %r = math.exp %x : vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// -----

func.func @quadruple(%x: f128) -> bf16 {
  // expected-error @below {{but has 'f128'}}
  %r = arith.truncf %x : f128 to bf16
  return %r : bf16
}

// -----

func.func @unknown_function(%x: f64, %n: i32) -> f64 {
  // expected-error @below {{no implementation of @mgb.fpowi for backend}}
  %r = math.fpowi %x, %n : f64, i32
  return %r : f64
}

// -----

module attributes {mgb.target = #mgb.target<
    triple = "riscv64-unknown-linux-gnu", cpu = "generic-rv64", features = "",
    vector_bits = 128, cache_bytes = 262144>} {
  func.func @unknown_backend(%x: f32) -> f32 {
    // expected-error @below {{no implementation of @mgb.sinf for backend 'riscv64' or 'host' or 'any' (registered: 'x86-sse2' with 4 lanes,}}
    %r = math.sin %x : f32
    return %r : f32
  }
}
