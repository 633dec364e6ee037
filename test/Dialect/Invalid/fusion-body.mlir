// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @buffer_as_block_argument(%x: memref<2x3xf32>) {
  // expected-error @+1 {{requires block arguments of types ('tensor<2x3xf32>'), but has ('memref<2x3xf32>')}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: memref<2x3xf32>):
    mgb.yield %in : memref<2x3xf32>
  }
  return
}

// -----

func.func @foreign_op(%x: memref<2x3xf32>) {
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    // expected-error @+1 {{cannot be in a fusion, which holds only mgb operators on tensors, and mgb.sconst}}
    %0 = arith.negf %in : tensor<2x3xf32>
    mgb.yield %0 : tensor<2x3xf32>
  }
  return
}

// -----

func.func @buffer_in_body(%x: memref<2x3xf32>) {
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    // expected-error @+1 {{cannot be in a fusion}}
    %0 = mgb.Elemwise exp %in : (tensor<2x3xf32>) -> memref<2x3xf32>
    mgb.yield %0 : memref<2x3xf32>
  }
  return
}

// -----

func.func @reduction_without_row(%x: memref<2x3xf32>) {
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    // expected-error @+1 {{reduces 1 axes, but its fusion has 0 row_dims}}
    %0 = mgb.Reduce sum %in axes [1] : tensor<2x3xf32> -> tensor<2x1xf32>
    mgb.yield %in : tensor<2x3xf32>
  }
  return
}

// -----

func.func @no_yield(%x: memref<2x3xf32>) {
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    // expected-error @+1 {{block with no terminator}}
    %0 = mgb.Elemwise exp %in : (tensor<2x3xf32>) -> tensor<2x3xf32>
  }
  return
}

// -----

func.func @spare_yield(%x: memref<2x3xf32>) {
  // expected-error @+1 {{has 1 outputs, but yields 2 values}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    mgb.yield %in, %in : tensor<2x3xf32>, tensor<2x3xf32>
  }
  return
}

// -----

func.func @yield_shape(%x: memref<2x3xf32>) {
  // expected-error @+1 {{yields 'f32' for output 0 of type 'memref<2x3xf32>'}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    %0 = mgb.sconst 1.0 : f32
    mgb.yield %0 : f32
  }
  return
}

// -----

func.func @yield_element(%x: memref<2x3xf32>) {
  // expected-error @+1 {{yields 'tensor<2x3xi1>' for output 0 of type 'memref<2x3xf32>'}}
  mgb.fusion ins(%x : memref<2x3xf32>) outs(%x : memref<2x3xf32>)
      maps [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%in: tensor<2x3xf32>):
    %0 = mgb.TypeCvt %in : tensor<2x3xf32> -> tensor<2x3xi1>
    mgb.yield %0 : tensor<2x3xi1>
  }
  return
}

// -----

func.func @value_from_outside(%x: f32, %out: memref<f32>) {
  // expected-note @+1 {{required by region isolation constraints}}
  mgb.fusion outs(%out : memref<f32>) maps [affine_map<() -> ()>] {
    // expected-error @+1 {{using value defined outside the region}}
    mgb.yield %x : f32
  }
  return
}

// -----

func.func @empty_body(%out: memref<f32>) {
  // expected-error @+1 {{expects a non-empty block}}
  mgb.fusion outs(%out : memref<f32>) maps [affine_map<() -> ()>] { ^bb0: }
  return
}

// -----

func.func @stray_yield(%x: f32) {
  // expected-error @+1 {{expects parent op 'mgb.fusion'}}
  mgb.yield %x : f32
}

// -----

func.func @gather_of_a_computed_array(%x: memref<4xf32>, %i: memref<4xi64>) {
  mgb.fusion ins(%x, %i : memref<4xf32>, memref<4xi64>) outs(%x : memref<4xf32>)
      maps [affine_map<(d0) -> (d0)>] {
  ^bb0(%a: tensor<4xf32>, %b: tensor<4xi64>):
    %0 = mgb.Elemwise exp %a : (tensor<4xf32>) -> tensor<4xf32>
    // expected-error @+1 {{must read one of its fusion's inputs, but reads the result of 'mgb.Elemwise'}}
    %1 = mgb.Gather %0[%b] axes [0]
        : (tensor<4xf32>, tensor<4xi64>) -> tensor<4xf32>
    mgb.yield %1 : tensor<4xf32>
  }
  return
}

// -----

func.func @faults_for_no_gather(%x: memref<4xf32>, %faults: memref<1xi64>) {
  // expected-error @+1 {{requires faults of type 'memref<0xi64>', but has 'memref<1xi64>'}}
  mgb.fusion ins(%x : memref<4xf32>) outs(%x : memref<4xf32>)
      faults(%faults : memref<1xi64>) maps [affine_map<(d0) -> (d0)>] {
  ^bb0(%a: tensor<4xf32>):
    mgb.yield %a : tensor<4xf32>
  }
  return
}
