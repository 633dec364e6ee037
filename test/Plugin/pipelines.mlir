// REQUIRES: plugin
// DEFINE: %{opt} = mlir-opt %s --load-dialect-plugin=%mgb_plugin --load-pass-plugin=%mgb_plugin

// RUN: %{opt} --pass-pipeline='builtin.module(mgb-fuse)' \
// RUN:   | FileCheck %s --check-prefix=FUSED --implicit-check-not=mgb.fusion
// FUSED:      mgb.fusion
// FUSED-NEXT: ^bb0
// FUSED-NEXT:   mgb.Elemwise mul
// FUSED-NEXT:   mgb.Reduce sum

// mgb's pipelines mix with upstream's passes.
// RUN: %{opt} --pass-pipeline='builtin.module(mgb-fuse,mgb-convert-to-affine,lower-affine)' \
// RUN:   | FileCheck %s --check-prefix=LOOPS --implicit-check-not=mgb.fusion
// LOOPS: scf.for
// LOOPS: arith.mulf
// LOOPS: arith.addf

// RUN: mgb-opt %s --mgb-fuse --mgb-convert-to-vector -o %t
// RUN: %{opt} --pass-pipeline='builtin.module(mgb-fuse,mgb-convert-to-vector)' | diff %t -

func.func @dot(%x: tensor<?x64xf32>, %y: tensor<64xf32>) -> tensor<?x1xf32> {
  %0 = mgb.Elemwise mul %x, %y
      : (tensor<?x64xf32>, tensor<64xf32>) -> tensor<?x64xf32>
  %1 = mgb.Reduce sum %0 axes [1] : tensor<?x64xf32> -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}
