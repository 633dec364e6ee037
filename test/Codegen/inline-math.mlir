// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX512,FMA --implicit-check-not=Sleef
// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PORTABLE,FMA --implicit-check-not=llvm.call
// RUN: mgb-opt %s --mgb-set-target=target=aarch64 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PORTABLE,FMA --implicit-check-not=llvm.call
// RUN: mgb-opt %s --mgb-set-target=target=x86-64 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PORTABLE,SSE2 --implicit-check-not=llvm.call \
// RUN:       --implicit-check-not=math.fma

// CHECK-LABEL: func @exp_of_two_registers
// FMA-COUNT-8:    math.fma
// AVX512-COUNT-2: "llvm.x86.avx512.mask.scalef.ps.512"({{.*}}) -> vector<16xf32>
// AVX512-NEXT:    vector.shuffle
// PORTABLE-COUNT-2: arith.shli
// PORTABLE:       arith.mulf
// CHECK-NEXT:     return
func.func @exp_of_two_registers(%x: vector<32xf32>) -> vector<32xf32> {
  %r = math.exp %x : vector<32xf32>
  return %r : vector<32xf32>
}

// CHECK-LABEL: func @exp_of_half_a_register
// AVX512: "llvm.x86.avx512.mask.scalef.pd.256"({{.*}}) -> vector<4xf64>
// AVX512-NEXT: return
func.func @exp_of_half_a_register(%x: vector<4xf64>) -> vector<4xf64> {
  %r = math.exp %x : vector<4xf64>
  return %r : vector<4xf64>
}

// The host's exp would give other bits.
// CHECK-LABEL: func @constant_is_not_folded
// CHECK: %[[X:.*]] = arith.constant 1.500000e+00 : f32
// CHECK: arith.cmpf ogt, %[[X]]
func.func @constant_is_not_folded() -> f32 {
  %x = arith.constant 1.5 : f32
  %r = math.exp %x : f32
  return %r : f32
}

// CHECK-LABEL: func @hot_functions
// CHECK-NOT: math.{{log|tanh|erf|rsqrt}}
// CHECK: return
func.func @hot_functions(%x: vector<8xf32>, %y: f64) -> (vector<8xf32>, f64) {
  %0 = math.log %x : vector<8xf32>
  %1 = math.tanh %0 : vector<8xf32>
  %2 = math.erf %1 : vector<8xf32>
  %3 = math.erfc %2 : vector<8xf32>
  %4 = math.rsqrt %3 : vector<8xf32>
  %5 = math.log %y : f64
  return %4, %5 : vector<8xf32>, f64
}

// CHECK-LABEL: func @table_is_read_from_registers
// AVX512-COUNT-7: "llvm.x86.avx512.permvar.sf.512"
// PORTABLE:       arith.divf
// CHECK-NOT:      arith.divf
// CHECK:          return
func.func @table_is_read_from_registers(%x: vector<16xf32>) -> vector<16xf32> {
  %r = math.tanh %x : vector<16xf32>
  return %r : vector<16xf32>
}

// CHECK-LABEL: func @exact_ops_stay
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: math.floor
// CHECK-NEXT: math.copysign
// CHECK-NEXT: math.absi
// CHECK-NEXT: return
func.func @exact_ops_stay(%x: f32, %n: i32) -> (f32, i32) {
  %0 = math.sqrt %x : f32
  %1 = math.floor %0 : f32
  %2 = math.copysign %1, %x : f32
  %3 = math.absi %n : i32
  return %2, %3 : f32, i32
}

// CHECK-LABEL: func @remainder
// SSE2-NEXT: arith.remf
// FMA:       math.fma
// FMA:       %[[HUGE:.*]] = vector.reduction <or>
// FMA-NEXT:  scf.if %[[HUGE]]
// FMA-NEXT:    arith.remf
func.func @remainder(%x: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {
  %r = arith.remf %x, %y : vector<8xf32>
  return %r : vector<8xf32>
}
