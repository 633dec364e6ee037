// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-lower-math | FileCheck %s --check-prefixes=CHECK,FMA
// RUN: mgb-opt %s --mgb-set-target=target=x86-64 --mgb-lower-math | FileCheck %s --check-prefixes=CHECK,PLAIN

// CHECK-LABEL: @pixels
// FMA-NOT: arith.divf
// FMA: math.fma
// PLAIN: arith.divf
func.func @pixels(%x: vector<8xi8>) -> vector<8xf32> {
  %scale = arith.constant dense<255.0> : vector<8xf32>
  %0 = arith.uitofp %x : vector<8xi8> to vector<8xf32>
  %1 = arith.divf %0, %scale : vector<8xf32>
  return %1 : vector<8xf32>
}

// CHECK-LABEL: @too_many_to_try
// CHECK: arith.divf
func.func @too_many_to_try(%x: i32) -> f32 {
  %scale = arith.constant 255.0 : f32
  %0 = arith.sitofp %x : i32 to f32
  %1 = arith.divf %0, %scale : f32
  return %1 : f32
}
