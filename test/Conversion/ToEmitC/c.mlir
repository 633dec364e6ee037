// RUN: mgb-opt %s --mgb-lower-to-emitc | mgb-opt | mlir-translate --mlir-to-cpp > %t.c
// RUN: FileCheck %s < %t.c
// RUN: %cc -std=c11 -pedantic -Werror -fsyntax-only -I%mgb_source/include %t.c

// CHECK: #pragma STDC FP_CONTRACT OFF

// Declarations come first, and a text is pasted once.

// CHECK:     extern float outside(int8_t);
// CHECK:     /* Both. */
// CHECK-NOT: /* Both. */
func.func private @outside(i8 {llvm.signext}) -> f32
func.func private @one(f32) -> f32 attributes {mgb.source = "/* Both. */"}
func.func private @other(f32) -> f32 attributes {mgb.source = "/* Both. */"}

// C would multiply 16-bit integers as `int`, which can overflow.

// CHECK-LABEL: uint16_t mgb0_narrow(uint16_t v1, uint16_t v2) {
// CHECK-NEXT:    return (uint16_t) ((uint32_t) v1 * (uint32_t) v2);
func.func private @narrow(%x: i16, %y: i16) -> i16 {
  %0 = arith.muli %x, %y : i16
  return %0 : i16
}

// CHECK-LABEL: mgb1_signs(
// CHECK:         (int32_t) v1 / (int32_t) v2
// CHECK:         mgb_mul(v3, v3)
func.func private @signs(%x: i32, %y: i32, %n: index) -> index {
  %0 = arith.divsi %x, %y : i32
  %1 = arith.index_cast %0 : i32 to index
  %2 = arith.muli %n, %n : index
  %3 = arith.maxsi %1, %2 : index
  return %3 : index
}

// CHECK-LABEL: mgb2_order(
// CHECK-NEXT:    return v1 - (0.1f - v1) * (-0.0f);
func.func private @order(%x: f32) -> f32 {
  %tenth = arith.constant 0.1 : f32
  %zero = arith.constant -0.0 : f32
  %0 = arith.subf %tenth, %x : f32
  %1 = arith.mulf %0, %zero : f32
  %2 = arith.subf %x, %1 : f32
  return %2 : f32
}

// A load stays ahead of the store that follows it.

// CHECK-LABEL: mgb3_a___b(float* v1, int64_t v2, int64_t v3, int64_t v4) {
// CHECK-NEXT:    int64_t [[AT:.*]] = v4 * v3 + v4 * 2;
// CHECK-NEXT:    float [[OLD:.*]] = v1[[[AT]]];
// CHECK:         v1[{{.*}}] = 1.0f;
// CHECK-NEXT:    return [[OLD]];
func.func private @"a */b"(%m: memref<?x4xf32, strided<[?, 2]>>, %i: index) -> f32 {
  %one = arith.constant 1.0 : f32
  %old = memref.load %m[%i, %i] : memref<?x4xf32, strided<[?, 2]>>
  memref.store %one, %m[%i, %i] : memref<?x4xf32, strided<[?, 2]>>
  return %old : f32
}
