// RUN: mgb-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{requires a name that is a C identifier}}
mgb.extern @"f */"(f32) -> f32

// -----

// expected-error @+1 {{requires a scalar function to take elements and give one}}
mgb.extern @f() -> f32

// -----

// expected-error @+1 {{requires a scalar function to take elements and give one}}
mgb.extern @f(f16) -> f32

// -----

// expected-error @+1 {{requires a scalar function to take elements and give one}}
mgb.extern @f(f32) -> (f32, f32)

// -----

// expected-error @+1 {{requires a scalar function to take elements and give one}}
mgb.extern @f(memref<4xf32>) -> f32

// -----

// expected-error @+1 {{is a scalar function, so has no shapes or strides}}
mgb.extern @f(f32) -> f32 strided

// -----

// expected-error @+1 {{whose value is positive}}
mgb.extern @f(f32) -> f32 cost 0

// -----

// expected-error @+1 {{requires a tensor function to take ranked tensors}}
mgb.extern @f(tensor<?xf32>) -> f32

// -----

// expected-error @+1 {{requires a tensor function to take ranked tensors}}
mgb.extern @f(tensor<*xf32>) -> tensor<f32>

// -----

// expected-error @+1 {{requires a tensor function to take ranked tensors}}
mgb.extern @f(tensor<?xf32>) -> ()

// -----

// expected-error @+1 {{requires 'shapes', since it gives}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32>

// -----

// expected-error @+1 {{requires a shape for each of its 1 parameters, but has 2}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n)

// -----

// expected-error @+1 {{requires a shape for each of its 2 parameters and results, but has 3}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32> shapes [n] (n) -> (n), (n)

// -----

// expected-error @+1 {{requires shape 1 to give 1 extents}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32> shapes [n] (n) -> (n, n)

// -----

// expected-error @+1 {{use of undeclared identifier}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32> shapes [n] (n) -> (m)

// -----

// expected-error @+1 {{requires shape 1 to divide only by positive constants}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32> shapes [n] (n) -> (8 floordiv n)

// -----

// expected-error @+1 {{to stand alone in a parameter, but name 0 does not}}
mgb.extern @f(tensor<?xf32>) -> tensor<?xf32> shapes [n] (2 * n) -> (n)

// -----

// expected-error @+1 {{requires shape 1 to repeat the static extents}}
mgb.extern @f(tensor<?xf32>) -> tensor<4xf32> shapes [n] (n) -> (n)

// -----

// expected-error @+1 {{an implementation requires the name of a backend}}
#a = #mgb.implementation<backend = "">

// -----

// expected-error @+1 {{an implementation requires lanes to be a power of two}}
#a = #mgb.implementation<backend = "host", lanes = 3>

// -----

// expected-error @+1 {{an implementation requires a symbol that is a C identifier}}
#a = #mgb.implementation<backend = "c", symbol = "f(); g">

// -----

// expected-error @+1 {{an implementation requires at most one of a function, a library and a source}}
#a = #mgb.implementation<backend = "c", library = "a", source = "b">

// -----

// expected-error @+1 {{has a second implementation of @f for backend 'host' (registered: 'host', 'c')}}
mgb.extern @f(f32) -> f32 implementations [
  #mgb.implementation<backend = "host">, #mgb.implementation<backend = "c">,
  #mgb.implementation<backend = "host", symbol = "g">]

// -----

// expected-error @+1 {{is a tensor function, so has no lanes}}
mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
    implementations [#mgb.implementation<backend = "host", lanes = 4>]

// -----

// expected-error @+1 {{requires @g to be a function of one block, with type '(f32) -> f32'}}
mgb.extern @f(f32) -> f32 implementations [#mgb.implementation<backend = "any", function = @g>]
func.func @g(%x: f64) -> f64 { return %x : f64 }

// -----

mgb.extern @f(f32) -> f32
func.func @main(%x: f32) {
  // expected-error @+1 {{calls @g, which is no mgb.extern}}
  %0 = mgb.call @g(%x) : (f32) -> f32
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: f32) {
  // expected-error @+1 {{does not match @f(f32) -> f32: it has 2 arguments}}
  %0 = mgb.call @f(%x, %x) : (f32, f32) -> f32
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: f64) {
  // expected-error @+1 {{argument 0 is 'f64'}}
  %0 = mgb.call @f(%x) : (f64) -> f32
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: f32) {
  // expected-error @+1 {{result 0 is 'i32'}}
  %0 = mgb.call @f(%x) : (f32) -> i32
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: tensor<?xf32>) {
  // expected-error @+1 {{its arguments broadcast to rank 1}}
  %0 = mgb.call @f(%x) : (tensor<?xf32>) -> f32
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: tensor<?xf32>) {
  // expected-error @+1 {{a scalar function has no outs}}
  %0 = mgb.call @f(%x) outs(%x : tensor<?xf32>) : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: tensor<3xf32>) {
  // expected-error @+1 {{requires the result's stated extent on axis 0, but 3 is not 4}}
  %0 = mgb.call @f(%x) : (tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
func.func @main(%x: tensor<3x1xf32>) {
  // expected-error @+1 {{argument 0 is 'tensor<3x1xf32>'}}
  %0 = mgb.call @f(%x, %x) : (tensor<3x1xf32>, tensor<3x1xf32>) -> tensor<?xf32>
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
func.func @main(%x: tensor<3xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{requires the extents that its prototype states, but 4 is not 3}}
  %0 = mgb.call @f(%x, %y) : (tensor<3xf32>, tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
func.func @main(%x: tensor<1xf32>) {
  // expected-error @+1 {{requires a result extent that is not negative}}
  %0 = mgb.call @f(%x, %x) : (tensor<1xf32>, tensor<1xf32>) -> tensor<?xf32>
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
func.func @main(%x: memref<?xf32>) {
  // expected-error @+1 {{memrefs need outs}}
  %0 = mgb.call @f(%x, %x) : (memref<?xf32>, memref<?xf32>) -> tensor<?xf32>
  return
}

// -----

mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
func.func @main(%x: tensor<?xf32>, %y: memref<?xf32>) {
  // expected-error @+1 {{requires tensors and a result for each of its outs}}
  mgb.call @f(%x, %x) outs(%y : memref<?xf32>) : (tensor<?xf32>, tensor<?xf32>) -> ()
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> shapes [n] (n), (n) -> (n - 2)
func.func @main(%x: tensor<?xf32>) {
  // expected-error @+1 {{that is a tensor function}}
  %0 = mgb.Apply @f(%x, %x) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: f64) {
  // expected-error @+1 {{argument 0 is 'f64'}}
  %0 = mgb.Apply @f(%x) : (f64) -> f32
  return
}

// -----

mgb.extern @f(f32) -> f32
func.func @main() {
  // expected-error @+1 {{requires at least one operand}}
  %0 = mgb.Apply @f() : () -> f32
  return
}

// -----

// expected-note @+1 {{declared here}}
mgb.extern @f(f32) -> f32
func.func @main(%x: f32) {
  // expected-error @+1 {{it must have type '(vector<4xf32>) -> vector<4xf32>'}}
  %0 = mgb.evaluate @f(%x) : (f32) -> vector<4xf32>
  return
}

// -----

mgb.extern @f(f32) -> f32
func.func @main(%x: f32, %m: vector<4xi1>) {
  // expected-error @+1 {{requires a mask of its result's shape}}
  %0 = mgb.evaluate @f(%x) where(%m : vector<4xi1>) : (f32) -> f32
  return
}
