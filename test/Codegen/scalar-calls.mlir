// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-lower-scalar-calls \
// RUN:   | FileCheck %s --implicit-check-not=mgb.e
// RUN: mgb-opt %s --mgb-set-target=target=aarch64 --mgb-lower-scalar-calls \
// RUN:   | FileCheck %s --check-prefix=SCALAR
// RUN: mgb-opt %s --mgb-lower-scalar-calls=backend=c | FileCheck %s --check-prefix=C
// RUN: not mgb-opt %s --mgb-lower-scalar-calls=backend=cuda-source 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING

// MISSING: error: no implementation of @f for backend 'cuda-source' or 'any' (registered: 'host', 'x86-avx2' with 8 lanes, 'x86' with 16 lanes, 'c')
mgb.extern @f(f32) -> f32 implementations [
  #mgb.implementation<backend = "host", library = "f.so">,
  #mgb.implementation<backend = "x86-avx2", lanes = 8>,
  #mgb.implementation<backend = "x86", lanes = 16, symbol = "too_wide">,
  #mgb.implementation<backend = "c", source = "float f(float x) { return x; }">]
mgb.extern @narrow(i8, ui16) -> i8 implementations [#mgb.implementation<backend = "any">]

// CHECK-LABEL: @whole
// CHECK-COUNT-2: call @f_x8(
// SCALAR-LABEL: @whole
// SCALAR-COUNT-16: call @f(
func.func @whole(%x: vector<16xf32>) -> vector<16xf32> {
  %0 = mgb.evaluate @f(%x) : (vector<16xf32>) -> vector<16xf32>
  return %0 : vector<16xf32>
}

// CHECK-LABEL: @masked
// CHECK:         %[[ANY:.*]] = vector.reduction <or>, %arg1
// CHECK:         scf.if %[[ANY]]
// CHECK:           %[[FILLED:.*]] = arith.select %arg1, %arg0
// CHECK:           call @f_x8(%[[FILLED]])
// SCALAR-LABEL: @masked
// SCALAR:         scf.for %[[LANE:[^ ]*]] =
// SCALAR:           %[[ON:.*]] = vector.extract %arg1[%[[LANE]]]
// SCALAR:           scf.if %[[ON]]
// SCALAR:             call @f(
func.func @masked(%x: vector<8xf32>, %mask: vector<8xi1>) -> vector<8xf32> {
  %0 = mgb.evaluate @f(%x) where(%mask : vector<8xi1>) : (vector<8xf32>) -> vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: @scalars
// CHECK:         call @f(%arg0)
func.func @scalars(%x: f32, %a: i8, %b: i16) -> (f32, i8) {
  %0 = mgb.evaluate @f(%x) : (f32) -> f32
  %1 = mgb.evaluate @narrow(%a, %b) : (i8, i16) -> i8
  return %0, %1 : f32, i8
}

// CHECK: func.func private @f(f32) -> f32 attributes {mgb.library = "f.so"}
// CHECK: func.func private @narrow(i8 {llvm.signext}, i16 {llvm.zeroext})
// C: func.func private @f(f32) -> f32 attributes {mgb.source = "float f(float x) { return x; }"}
