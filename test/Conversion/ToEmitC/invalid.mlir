// RUN: mgb-opt %s --mgb-lower-to-emitc --split-input-file --verify-diagnostics

func.func private @f(%x: f32) -> f32 {
  // expected-error @+1 {{'math.exp' op has no counterpart in C source}}
  %0 = math.exp %x : f32
  return %0 : f32
}

// -----

func.func private @f(%x: f16) -> f16 {
  // expected-error @+1 {{'arith.addf' op has no counterpart in C source}}
  %0 = arith.addf %x, %x : f16
  return %0 : f16
}

// -----

// expected-error @+1 {{uses 'vector<4xf32>', which C source cannot hold}}
func.func private @f(vector<4xf32>)

// -----

func.func private @f() {
  // expected-error @+1 {{uses 'i128', which C source cannot hold}}
  %0 = arith.constant 1 : i128
  return
}

// -----

// expected-error @+1 {{must give at most one scalar, as C does}}
func.func private @f() -> (f32, f32)

// -----

// expected-error @+1 {{must have a C identifier for its name}}
func.func private @"f(); int g"()

// -----

// expected-error @+1 {{must have one block}}
func.func private @f() {
  cf.br ^next
^next:
  return
}

// -----

// expected-error @+1 {{has no shape function: run mgb-plan-workspace first}}
func.func @f() {
  return
}

// -----

// expected-error @+1 {{cannot become source: only functions can}}
memref.global @g : memref<4xf32>

// -----

// expected-error @+1 {{must have a name that can end a C identifier}}
func.func @"f*/"() {
  return
}

// -----

// expected-error @+1 {{takes tensors, so C source cannot call it}}
mgb.extern @f(tensor<4xf32>) -> tensor<4xf32>
