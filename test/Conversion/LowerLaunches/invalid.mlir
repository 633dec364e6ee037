// RUN: mgb-opt %s --split-input-file --verify-diagnostics --mgb-lower-launches

func.func @host_reads(%x: memref<f32>) -> f32 {
  // expected-error @+1 {{would use an array on the host}}
  %0 = memref.load %x[] : memref<f32>
  return %0 : f32
}

// -----

memref.global constant @table : memref<2xf32> = dense<[1.0, 2.0]>
func.func @host_constant() {
  // expected-error @+1 {{would use an array on the host}}
  %0 = memref.get_global @table : memref<2xf32>
  return
}

// -----

func.func @unplanned(%x: memref<1xi32>) {
  %zero = arith.constant 0 : i32
  // expected-error @+1 {{must be in a public function}}
  gpu.memset %x, %zero : memref<1xi32>, i32
  return
}

// -----

// expected-error @+1 {{has a name that the runtime reserves}}
func.func private @mgbLaunch()
