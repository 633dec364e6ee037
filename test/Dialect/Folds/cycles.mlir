// A module's body is a graph region, where an op may use its own result.
// Folding must come to an end all the same.

// RUN: mgb-opt %s --canonicalize | FileCheck %s

// CHECK: %0 = mgb.Elemwise negate %0
// CHECK: %1 = mgb.TypeCvt %1
// CHECK: %2 = mgb.Dimshuffle %2 [1, 0]
// CHECK: %3 = mgb.Reshape %3
%negate = mgb.Elemwise negate %negate : (f32) -> f32
%convert = mgb.TypeCvt %convert : f32 -> f32
%shuffle = mgb.Dimshuffle %shuffle [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
%reshape = mgb.Reshape %reshape to [4] : tensor<4xf32> -> tensor<4xf32>

func.func private @use(f32, f32, tensor<2x2xf32>, tensor<4xf32>)
func.call @use(%negate, %convert, %shuffle, %reshape)
    : (f32, f32, tensor<2x2xf32>, tensor<4xf32>) -> ()
