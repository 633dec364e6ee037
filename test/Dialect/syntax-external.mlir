// RUN: mgb-opt %s | mgb-opt | FileCheck %s
// RUN: mgb-opt %s --mlir-print-op-generic | mgb-opt | FileCheck %s
// RUN: mgb-opt %s --emit-bytecode | mgb-opt | FileCheck %s

// CHECK: mgb.extern @ramp(f32, ui8) -> f32 cost 7 implementations [#mgb.implementation<backend = "x86", lanes = 16, symbol = "ramp16", library = "ramp.so">]
mgb.extern @ramp(f32, ui8) -> f32 cost 7 implementations [
  #mgb.implementation<backend = "x86", lanes = 16, symbol = "ramp16", library = "ramp.so">]
// CHECK: shapes [s0, s1] (s0, 2), (s1), () -> (s0 * s1), () strided
mgb.extern @tile(tensor<?x2xf32>, index, f32) -> (tensor<?xf32>, tensor<i1>)
    shapes [n, times] (n, 2), (times), () -> (n * times), () strided
// CHECK: mgb.extern @table() -> tensor<4xf32> shapes [] -> (4)
mgb.extern @table() -> tensor<4xf32> shapes [] -> (4)

func.func @calls(%x: tensor<3x2xf32>, %k: ui8, %n: index, %s: f32, %m: memref<4xf32>) {
  // CHECK: mgb.call @ramp(%arg0, %arg1) : (tensor<3x2xf32>, ui8) -> tensor<3x2xf32>
  %0 = mgb.call @ramp(%x, %k) : (tensor<3x2xf32>, ui8) -> tensor<3x2xf32>
  // CHECK: mgb.Apply @ramp(%arg3, %arg1) : (f32, ui8) -> f32
  %1 = mgb.Apply @ramp(%s, %k) : (f32, ui8) -> f32
  // CHECK: :2 = mgb.call @tile(%arg0, %arg2, %arg3)
  %2:2 = mgb.call @tile(%x, %n, %s)
      : (tensor<3x2xf32>, index, f32) -> (tensor<?xf32>, tensor<i1>)
  // CHECK: mgb.call @table() outs(%arg4 : memref<4xf32>) : () -> ()
  mgb.call @table() outs(%m : memref<4xf32>) : () -> ()
  return
}
