// RUN: mgb-opt %s --mgb-check-limits='max-ops=2 inlined' --split-input-file --verify-diagnostics
// RUN: not mgb-opt %s --mgb-check-limits=max-ops=2 --split-input-file 2>&1 | FileCheck %s

// CHECK: error: function 'past_the_limit' has 3 ops, but the limit is 2

func.func @at_the_limit(%x: f32) -> f32 {
  %0 = mgb.Elemwise exp %x : (f32) -> f32
  return %0 : f32
}

// expected-error @below {{function 'past_the_limit' has 3 ops with its calls inlined, but the limit is 2}}
func.func @past_the_limit(%x: f32) -> f32 {
  %0 = mgb.Elemwise exp %x : (f32) -> f32
  %1 = mgb.Elemwise exp %0 : (f32) -> f32
  return %1 : f32
}

// -----

// expected-error @below {{'mgb.Elemwise' op must follow the definition of operand 0}}
%0 = mgb.Elemwise negate %1 : (f32) -> f32
%1 = mgb.Elemwise negate %0 : (f32) -> f32

// -----

%n = builtin.unrealized_conversion_cast to index
%zero = arith.constant 0 : index
// expected-error @below {{requires positive divisors, but has}}
%0 = affine.apply affine_map<()[n, m] -> (1 + n mod m)>()[%n, %zero]

// -----

func.func @divisor(%n: index) -> index {
  // expected-error @below {{requires positive divisors, but has}}
  %0 = affine.min affine_map<()[n] -> (8, n floordiv 0)>()[%n]
  return %0 : index
}
