// RUN: mgb-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @floats(
// CHECK-DAG: %[[ABS:.*]] = mgb.sconst 3.000000e+00 : f32
// CHECK-DAG: %[[NEGATE:.*]] = mgb.sconst -2.500000e-01 : f32
// CHECK-DAG: %[[ADD:.*]] = mgb.sconst -2.750000e+00 : f32
// CHECK-DAG: %[[SUB:.*]] = mgb.sconst -3.250000e+00 : f32
// CHECK-DAG: %[[MUL:.*]] = mgb.sconst -7.500000e-01 : f32
// CHECK-DAG: %[[TRUE_DIV:.*]] = mgb.sconst -1.200000e+01 : f32
// CHECK-NEXT: return %[[ABS]], %[[NEGATE]], %[[ADD]], %[[SUB]], %[[MUL]], %[[TRUE_DIV]]
func.func @floats() -> (f32, f32, f32, f32, f32, f32) {
  %a = mgb.sconst -3.0 : f32
  %b = mgb.sconst 0.25 : f32
  %abs = mgb.Elemwise abs %a : (f32) -> f32
  %negate = mgb.Elemwise negate %b : (f32) -> f32
  %add = mgb.Elemwise add %a, %b : (f32, f32) -> f32
  %sub = mgb.Elemwise sub %a, %b : (f32, f32) -> f32
  %mul = mgb.Elemwise mul %a, %b : (f32, f32) -> f32
  %true_div = mgb.Elemwise true_div %a, %b : (f32, f32) -> f32
  return %abs, %negate, %add, %sub, %mul, %true_div
      : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @zeros_and_infinities(
// CHECK-DAG: %[[MUL:.*]] = mgb.sconst -0.000000e+00 : f64
// CHECK-DAG: %[[SUB:.*]] = mgb.sconst 0.000000e+00 : f64
// CHECK-DAG: %[[TRUE_DIV:.*]] = mgb.sconst 0xFFF0000000000000 : f64
// CHECK-NEXT: return %[[MUL]], %[[SUB]], %[[TRUE_DIV]]
func.func @zeros_and_infinities() -> (f64, f64, f64) {
  %z = mgb.sconst 0.0 : f64
  %m = mgb.sconst -1.0 : f64
  %mul = mgb.Elemwise mul %z, %m : (f64, f64) -> f64
  %sub = mgb.Elemwise sub %m, %m : (f64, f64) -> f64
  %true_div = mgb.Elemwise true_div %m, %z : (f64, f64) -> f64
  return %mul, %sub, %true_div : f64, f64, f64
}

// CHECK-LABEL: @rounds_in_the_type(
// CHECK-DAG: %[[ADD:.*]] = mgb.sconst 2.052000e+03 : f16
// CHECK-DAG: %[[MUL:.*]] = mgb.sconst 0x7C00 : f16
// CHECK-NEXT: return %[[ADD]], %[[MUL]]
func.func @rounds_in_the_type() -> (f16, f16) {
  %a = mgb.sconst 2048.0 : f16
  %b = mgb.sconst 3.0 : f16
  %add = mgb.Elemwise add %a, %b : (f16, f16) -> f16
  %mul = mgb.Elemwise mul %a, %a : (f16, f16) -> f16
  return %add, %mul : f16, f16
}

// CHECK-LABEL: @integers_wrap(
// CHECK-DAG: %[[NEGATE:.*]] = mgb.sconst -128 : i8
// CHECK-DAG: %[[ADD:.*]] = mgb.sconst -125 : i8
// CHECK-DAG: %[[SUB:.*]] = mgb.sconst 125 : i8
// CHECK-DAG: %[[MUL:.*]] = mgb.sconst 0 : i8
// CHECK-NEXT: return %[[NEGATE]], %[[ADD]], %[[SUB]], %[[MUL]]
func.func @integers_wrap() -> (i8, i8, i8, i8) {
  %a = mgb.sconst -128 : i8
  %b = mgb.sconst 3 : i8
  %negate = mgb.Elemwise negate %a : (i8) -> i8
  %add = mgb.Elemwise add %a, %b : (i8, i8) -> i8
  %sub = mgb.Elemwise sub %a, %b : (i8, i8) -> i8
  %mul = mgb.Elemwise mul %a, %a : (i8, i8) -> i8
  return %negate, %add, %sub, %mul : i8, i8, i8, i8
}

// CHECK-LABEL: @unsigned_bits(
// CHECK-DAG: %[[NEGATE:.*]] = mgb.sconst 244 : ui8
// CHECK-DAG: %[[NOT:.*]] = mgb.sconst 243 : ui8
// CHECK-DAG: %[[AND:.*]] = mgb.sconst 8 : ui8
// CHECK-DAG: %[[OR:.*]] = mgb.sconst 14 : ui8
// CHECK-DAG: %[[XOR:.*]] = mgb.sconst 6 : ui8
// CHECK-NEXT: return %[[NEGATE]], %[[NOT]], %[[AND]], %[[OR]], %[[XOR]]
func.func @unsigned_bits() -> (ui8, ui8, ui8, ui8, ui8) {
  %a = mgb.sconst 12 : ui8
  %b = mgb.sconst 10 : ui8
  %negate = mgb.Elemwise negate %a : (ui8) -> ui8
  %not = mgb.Elemwise not %a : (ui8) -> ui8
  %and = mgb.Elemwise and %a, %b : (ui8, ui8) -> ui8
  %or = mgb.Elemwise or %a, %b : (ui8, ui8) -> ui8
  %xor = mgb.Elemwise xor %a, %b : (ui8, ui8) -> ui8
  return %negate, %not, %and, %or, %xor : ui8, ui8, ui8, ui8, ui8
}

// CHECK-LABEL: @bools(
// CHECK-NEXT: %[[NO:.*]] = mgb.sconst false
// CHECK-NEXT: return %[[NO]]
func.func @bools() -> i1 {
  %yes = mgb.sconst true
  %0 = mgb.Elemwise not %yes : (i1) -> i1
  return %0 : i1
}

// 1 + 2^-11 + 2^-40 would give 1 if it were rounded to f32 on the way.
// CHECK-LABEL: @converts_with_one_rounding(
// CHECK-NEXT: %[[C:.*]] = mgb.sconst 1.000980e+00 : f16
// CHECK-NEXT: return %[[C]]
func.func @converts_with_one_rounding() -> f16 {
  %c = mgb.sconst 0x3FF0020000001000 : f64
  %0 = mgb.TypeCvt %c : f64 -> f16
  return %0 : f16
}

// CHECK-LABEL: @upstream_constants(
// CHECK-NEXT: %[[C:.*]] = mgb.sconst 9 : i32
// CHECK-NEXT: return %[[C]]
func.func @upstream_constants() -> i32 {
  %c = arith.constant 3 : i32
  %0 = mgb.Elemwise mul %c, %c : (i32, i32) -> i32
  return %0 : i32
}
