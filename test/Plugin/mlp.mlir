// An MLP block, run with stock tools and the plugin. Through mgb, from TOSA and
// from linalg, each element is within a relative 1e-5 of upstream's lowering.

// REQUIRES: plugin
// DEFINE: %{opt} = mlir-opt %S/Inputs/mlp.mlir --mlir-print-local-scope
// DEFINE: %{plugin} = --load-dialect-plugin=%mgb_plugin --load-pass-plugin=%mgb_plugin
// DEFINE: %{tosa} = func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith),tosa-to-tensor,canonicalize
// DEFINE: %{mgb} = mgb-fuse,mgb-convert-to-vector,convert-linalg-to-loops,mgb-lower-math
// DEFINE: %{unwrap} = sed '1d; /^}/d'
// DEFINE: %{run} = cat %t.reference %t.block %s \
// DEFINE:   | mlir-opt --expand-strided-metadata --lower-affine --convert-vector-to-llvm \
// DEFINE:       --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE:   | mlir-runner --entry-point-result=i32 | FileCheck %s

// RUN: %{opt} --pass-pipeline='builtin.module(%{tosa}, \
// RUN:     one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}, \
// RUN:     convert-linalg-to-loops,convert-math-to-libm)' \
// RUN:   | %{unwrap} | sed 's/@block/@reference/; s/@__constant/@__reference/' > %t.reference

// RUN: %{opt} %{plugin} --pass-pipeline='builtin.module(mgb-convert-from-tosa,%{tosa},%{mgb})' \
// RUN:   | %{unwrap} > %t.block
// RUN: %{run}

// RUN: %{opt} %{plugin} --pass-pipeline='builtin.module(%{tosa},mgb-convert-from-linalg,%{mgb})' \
// RUN:   | %{unwrap} > %t.block
// RUN: %{run}

// Either way, all that follows the matrix product is one kernel.
// RUN: %{opt} %{plugin} --pass-pipeline='builtin.module(mgb-convert-from-tosa,%{tosa},mgb-fuse)' \
// RUN:   | FileCheck %s --check-prefix=FUSED --implicit-check-not=mgb.fusion --implicit-check-not=linalg.generic
// RUN: %{opt} %{plugin} --pass-pipeline='builtin.module(%{tosa},mgb-convert-from-linalg,mgb-fuse)' \
// RUN:   | FileCheck %s --check-prefix=FUSED --implicit-check-not=mgb.fusion --implicit-check-not=linalg.generic
// FUSED: linalg.batch_matmul
// FUSED: mgb.fusion

// Fills a buffer with numbers between -1 and 1.
func.func private @scatter(%buffer: memref<1x?x?xf32>, %seed: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = memref.dim %buffer, %c1 : memref<1x?x?xf32>
  %columns = memref.dim %buffer, %c2 : memref<1x?x?xf32>
  affine.for %row = 0 to %rows {
    affine.for %column = 0 to %columns {
      %index = affine.apply affine_map<(i, j) -> (i * 101 + j + 1)>(%row, %column)
      %integer = arith.index_cast %index : index to i32
      %square = arith.muli %integer, %integer : i32
      %float = arith.sitofp %square : i32 to f32
      %angle = arith.mulf %float, %seed : f32
      %number = math.sin %angle : f32
      memref.store %number, %buffer[%c0, %row, %column] : memref<1x?x?xf32>
    }
  }
  return
}

!in = memref<1x13x24xf32>
!weights = memref<1x24x100xf32>
!bias = memref<1x1x100xf32>
!out = memref<1x13x100xf32>
!any = memref<1x?x?xf32>

// Counts the elements that agree, which a NaN or a zero does not.
// CHECK: {{^}}1300{{$}}
func.func @main() -> i32 {
  %in = memref.alloca() : !in
  %weights = memref.alloca() : !weights
  %bias = memref.alloca() : !bias
  %0 = memref.cast %in : !in to !any
  %1 = memref.cast %weights : !weights to !any
  %2 = memref.cast %bias : !bias to !any
  %seed0 = arith.constant 0.37 : f32
  %seed1 = arith.constant 0.61 : f32
  %seed2 = arith.constant 0.83 : f32
  call @scatter(%0, %seed0) : (!any, f32) -> ()
  call @scatter(%1, %seed1) : (!any, f32) -> ()
  call @scatter(%2, %seed2) : (!any, f32) -> ()

  %expected = call @reference(%in, %weights, %bias) : (!in, !weights, !bias) -> !out
  %actual = call @block(%in, %weights, %bias) : (!in, !weights, !bias) -> !out

  %none = arith.constant 0 : i32
  %tolerance = arith.constant 1.0e-5 : f32
  %total = affine.for %i = 0 to 1300 iter_args(%count = %none) -> i32 {
    %x = affine.load %actual[0, %i floordiv 100, %i mod 100] : !out
    %y = affine.load %expected[0, %i floordiv 100, %i mod 100] : !out
    %difference = arith.subf %x, %y : f32
    %error = math.absf %difference : f32
    %limit = arith.mulf %y, %tolerance : f32
    %agrees = arith.cmpf olt, %error, %limit : f32
    %step = arith.extui %agrees : i1 to i32
    %next = arith.addi %count, %step : i32
    affine.yield %next : i32
  }
  return %total : i32
}
