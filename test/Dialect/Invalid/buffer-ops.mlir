// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @assign_to_tensor(%x: tensor<4xf32>) {
  // expected-error @+1 {{operand #1 must be strided memref}}
  "mgb.assign"(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// -----

func.func @assign_through_view(%x: f32, %out: memref<4xf32>) {
  %half = mgb.Subtensor %out[0] [2] [1] : memref<4xf32> -> memref<2xf32>
  // expected-error @+1 {{cannot write through 'mgb.Subtensor', which gives a copy; use memref.subview}}
  mgb.assign %x, %half : f32, memref<2xf32>
  return
}

// -----

func.func @assign_element(%x: f64, %out: memref<4xf32>) {
  // expected-error @+1 {{requires the source to have element type 'f32', but it has 'f64'}}
  mgb.assign %x, %out : f64, memref<4xf32>
  return
}

// -----

func.func @assign_extent(%x: tensor<4xf32>, %out: memref<1xf32>) {
  // expected-error @+1 {{cannot broadcast 4 to 1: axis 0 has extents 4 and 1}}
  mgb.assign %x, %out : tensor<4xf32>, memref<1xf32>
  return
}

// -----

func.func @assign_rank(%x: tensor<1x4xf32>, %out: memref<4xf32>) {
  // expected-error @+1 {{cannot broadcast 1x4 to 4: the rank would drop}}
  mgb.assign %x, %out : tensor<1x4xf32>, memref<4xf32>
  return
}

// -----

func.func @return_without_results() -> f32 {
  // expected-error @+1 {{requires a function with no results, but this has 1; use func.return}}
  mgb.return
}

// -----

func.func @return_from_region() {
  scf.execute_region {
    // expected-error @+1 {{expects parent op 'func.func'}}
    mgb.return
  }
  return
}

// -----

func.func @no_return(%x: f32, %out: memref<f32>) {
  // expected-error @+1 {{block with no terminator}}
  mgb.assign %x, %out : f32, memref<f32>
}
