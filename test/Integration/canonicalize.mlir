// Upstream folds a tensor.cast into any destination-style op. The fusion's body
// keeps its types, and every lowering still takes it.

// RUN: mgb-opt %s --pass-pipeline='builtin.module(func.func(mgb-fuse),canonicalize)' -o %t
// RUN: FileCheck %s < %t
// RUN: mgb-run %t --input=2 --check | FileCheck %s --check-prefix=RESULT
// RUN: mgb-opt %t --mgb-convert-to-linalg | mgb-run - --input=2 | FileCheck %s --check-prefix=RESULT

// CHECK: mgb.fusion {{.*}} outs(%{{.*}} : tensor<4x1xf32>)
// CHECK: mgb.yield %{{.*}} : tensor<?x?xf32>
// RESULT: result 0: 4x1xf32, min 4, max 4
func.func @f(%s: f32) -> tensor<?x?xf32> {
  %four = arith.constant 4 : index
  %one = arith.constant 1 : index
  %splat = tensor.splat %s : tensor<4x1xf32>
  %open = tensor.cast %splat : tensor<4x1xf32> to tensor<?x?xf32>
  %0 = mgb.Broadcast %s to [%four, %one] : f32 -> tensor<?x?xf32>
  %1 = mgb.Elemwise mul %0, %open : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
