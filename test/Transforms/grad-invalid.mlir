// RUN: mgb-opt %s --split-input-file --mgb-grad --verify-diagnostics

mgb.extern @bessel(f32) -> f32
func.func @external(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{cannot differentiate the external function @bessel}}
  %0 = mgb.call @bessel(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// No gradient reaches this call.
mgb.extern @bessel(f32) -> f32
func.func @compared(%x: f32) -> f32 {
  %0 = mgb.call @bessel(%x) : (f32) -> f32
  %1 = mgb.Elemwise switch_gt0 %0, %x : (f32, f32) -> f32
  return %1 : f32
}

// -----

mgb.extern @product(tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
    attributes {mgb.matmul}
func.func @fixed(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  // expected-error @+1 {{'mgb.matmul' requires two operands and a result of one tensor type}}
  %0 = mgb.call @product(%a, %b) : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// -----

mgb.extern @halve(tensor<4xf32>) -> tensor<2xf32> attributes {mgb.symmetric}
func.func @oblong(%x: tensor<4xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{'mgb.symmetric' requires one operand and one result of the same type}}
  %0 = mgb.call @halve(%x) : (tensor<4xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @captured(%x: f32, %c: i1) -> f32 {
  %zero = mgb.sconst 0.0 : f32
  // expected-error @+1 {{cannot differentiate 'scf.if'}}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %zero : f32
  }
  return %0 : f32
}

// -----

func.func @through_memory(%x: f32) -> f32 {
  %cell = memref.alloca() : memref<f32>
  // expected-error @+1 {{cannot differentiate through 'memref.store', which may write to memory}}
  memref.store %x, %cell[] : memref<f32>
  %0 = memref.load %cell[] : memref<f32>
  return %0 : f32
}

// -----

// expected-error @+1 {{cannot differentiate @buffers: it must take and give tensors, not buffers}}
func.func @buffers(%x: memref<4xf32>, %y: memref<4xf32>) {
  mgb.assign %x, %y : memref<4xf32>, memref<4xf32>
  mgb.return
}

// -----

// expected-error @+1 {{cannot differentiate @branches: it must have a body of one block}}
func.func @branches(%x: f32) -> f32 {
  cf.br ^next
^next:
  return %x : f32
}

// -----

// expected-error @+1 {{cannot differentiate @rounds: it has no float result}}
func.func @rounds(%x: f32) -> i32 {
  %0 = mgb.TypeCvt %x : f32 -> i32
  return %0 : i32
}

// -----

// expected-error @+1 {{cannot differentiate @counts: it has no float argument}}
func.func @counts(%n: i32) -> f32 {
  %0 = mgb.TypeCvt %n : i32 -> f32
  return %0 : f32
}

// -----

// expected-error @+1 {{cannot differentiate @f: the module has an @f_grad already}}
func.func @f(%x: f32) -> f32 {
  return %x : f32
}
func.func private @f_grad(f32) -> f32
