// With no runtime, a kernel's tasks run one after another.
// RUN: mgb-opt %s --mgb-convert-to-vector --mgb-convert-to-llvm | FileCheck %s --implicit-check-not=mgbParallelFor

// CHECK: llvm.func @negate(
// CHECK: llvm.cond_br
// CHECK: llvm.call @negate_kernel(
func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise negate %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
