// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,X86,AVX512
// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,X86,AVX2,NARROW
// RUN: mgb-opt %s --mgb-set-target=target=aarch64 --mgb-lower-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NEON,NARROW

// CHECK-LABEL: func @bytes_divide_in_f32
// CHECK:         %[[RECIPROCAL:.*]] = arith.divf {{.*}} : vector<16xf32>
// CHECK:         arith.mulf %{{.*}}, %[[RECIPROCAL]]
// CHECK-NOT:     arith.remui
// CHECK:         arith.muli
// CHECK-NEXT:    arith.subi %arg0
func.func @bytes_divide_in_f32(%x: vector<16xi8>, %y: vector<16xi8>) -> vector<16xi8> {
  %r = arith.remui %x, %y : vector<16xi8>
  return %r : vector<16xi8>
}

// CHECK-LABEL: func @scalars_and_constants_stay
// CHECK:      arith.divsi %arg0, %arg0 : i32
// CHECK-NEXT: arith.divsi %arg1, %{{.*}} : vector<8xi32>
func.func @scalars_and_constants_stay(%x: i32, %y: vector<8xi32>) -> (i32, vector<8xi32>) {
  %seven = arith.constant dense<7> : vector<8xi32>
  %0 = arith.divsi %x, %x : i32
  %1 = arith.divsi %y, %seven : vector<8xi32>
  return %0, %1 : i32, vector<8xi32>
}

// CHECK-LABEL: func @i64_takes_two_estimates
// X86:         arith.divf
// X86-COUNT-2: math.floor
// NEON-NEXT:   arith.divsi
func.func @i64_takes_two_estimates(%x: vector<4xi64>, %y: vector<4xi64>) -> vector<4xi64> {
  %r = arith.divsi %x, %y : vector<4xi64>
  return %r : vector<4xi64>
}

// CHECK-LABEL: func @i64_to_f64
// AVX2-NOT:    arith.sitofp
// AVX2:        arith.addf
// AVX512-NEXT: arith.sitofp
// NEON-NEXT:   arith.sitofp
func.func @i64_to_f64(%x: vector<4xi64>) -> vector<4xf64> {
  %r = arith.sitofp %x : vector<4xi64> to vector<4xf64>
  return %r : vector<4xf64>
}

// CHECK-LABEL: func @maximum
// AVX512:      "llvm.x86.avx512.mask.range.ps.512"
// NARROW-NEXT: arith.maximumf
func.func @maximum(%x: vector<16xf32>, %y: vector<16xf32>) -> vector<16xf32> {
  %r = arith.maximumf %x, %y : vector<16xf32>
  return %r : vector<16xf32>
}
