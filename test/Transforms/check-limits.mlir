// RUN: mgb-opt %s --mgb-check-limits=max-ops=2 --verify-diagnostics

func.func @at_the_limit(%x: f32) -> f32 {
  %0 = mgb.Elemwise exp %x : (f32) -> f32
  return %0 : f32
}

// expected-error @below {{function 'past_the_limit' has 3 ops, but the limit is 2}}
func.func @past_the_limit(%x: f32) -> f32 {
  %0 = mgb.Elemwise exp %x : (f32) -> f32
  %1 = mgb.Elemwise exp %0 : (f32) -> f32
  return %1 : f32
}
