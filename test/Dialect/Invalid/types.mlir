// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{operand #0 must be variadic of scalar, ranked tensor or strided memref}}
  %0 = mgb.Elemwise abs %x : (tensor<*xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @encoded(%x: tensor<4xf32, "sparse">) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = mgb.Elemwise abs %x : (tensor<4xf32, "sparse">) -> tensor<4xf32>
  return
}

// -----

func.func @not_strided(%x: memref<4xf32, affine_map<(i) -> (i mod 2)>>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = mgb.Elemwise abs %x
      : (memref<4xf32, affine_map<(i) -> (i mod 2)>>) -> memref<4xf32>
  return
}

// -----

func.func @vector(%x: vector<4xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = mgb.Elemwise abs %x : (vector<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @complex(%x: complex<f32>) {
  // expected-error @+1 {{f16, bf16, f32, f64, i1, i8 to i64 or ui8 to ui64, but got 'complex<f32>'}}
  %0 = mgb.Elemwise abs %x : (complex<f32>) -> f32
  return
}

// -----

func.func @index(%x: index) {
  // expected-error @+1 {{but got 'index'}}
  %0 = mgb.TypeCvt %x : index -> f32
  return
}

// -----

func.func @odd_width(%x: f32) {
  // expected-error @+1 {{but got 'i24'}}
  %0 = mgb.TypeCvt %x : f32 -> i24
  return
}

// -----

func.func @signed(%x: f32) {
  // expected-error @+1 {{but got 'si32'}}
  %0 = mgb.TypeCvt %x : f32 -> si32
  return
}

// -----

func.func @unsigned_bool(%x: f32) {
  // expected-error @+1 {{but got 'ui1'}}
  %0 = mgb.TypeCvt %x : f32 -> ui1
  return
}

// -----

func.func @small_float(%x: f32) {
  // expected-error @+1 {{but got 'f8E5M2'}}
  %0 = mgb.TypeCvt %x : f32 -> f8E5M2
  return
}

// -----

func.func @view_gives_scalar(%x: tensor<1xf32>) {
  // expected-error @+1 {{result #0 must be ranked tensor or strided memref}}
  %0 = "mgb.Dimshuffle"(%x) {pattern = []} : (tensor<1xf32>) -> f32
  return
}

// -----

func.func @operand_rank(%x: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  // expected-error @+1 {{has rank 17, but the limit is 16}}
  %0 = mgb.Reshape %x to []
      : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32> -> tensor<f32>
  return
}

// -----

func.func @result_rank(%x: f32) {
  // expected-error @+1 {{has rank 17, but the limit is 16}}
  %0 = mgb.Reshape %x to [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      : f32 -> tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @too_many_elements(%x: tensor<4294967296x?x4294967296xi8>) {
  // expected-error @+1 {{has shape 4294967296x?x4294967296, but the limit is 2^60 elements}}
  %0 = mgb.TypeCvt %x : tensor<4294967296x?x4294967296xi8> -> tensor<?x?x?xf32>
  return
}

// -----

// The number of elements wraps to the operand's.
func.func @too_many_hidden_elements(%x: tensor<0xf32>) {
  // expected-error @+1 {{has shape 4294967296x4294967296, but the limit is 2^60 elements}}
  %0 = mgb.Reshape %x to [4294967296, 4294967296]
      : tensor<0xf32> -> tensor<?x?xf32>
  return
}
