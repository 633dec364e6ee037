// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize -o %t
// RUN: mgb-opt %t --mgb-share-kernels | FileCheck %s --check-prefix=FEW
// RUN: mgb-opt %t --mgb-share-kernels=min-values=3 | FileCheck %s --check-prefix=SHARED
// RUN: mgb-opt %t --mgb-roll-loops=min-turns=3 | FileCheck %s --check-prefix=DISTINCT
// RUN: mgb-opt %t --mgb-share-kernels=min-values=3 --mgb-roll-loops=min-turns=3 \
// RUN:   | FileCheck %s --check-prefix=ROLLED --implicit-check-not=mgb.fusion

!b = memref<8x8xf32>

// FEW-NOT: ?
// DISTINCT-NOT: scf.for
// SHARED-COUNT-3: mgb.Subtensor %{{.*}}[%{{.*}}, 0] [1, %{{.*}}] [1, 1] : tensor<8x8xf32> -> tensor<1x?xf32>

// ROLLED: %[[TURNS:.*]] = arith.constant 3 : index
// ROLLED: scf.for %[[I:.*]] = %{{.*}} to %[[TURNS]]
// ROLLED:   memref.subview %arg1[%[[I]], 0] [1, %{{.*}}] [1, 1]
// ROLLED:   mgb.fusion ins(%arg0, %[[I]], %{{.*}} : memref<8x8xf32>, index, index)
func.func @triangle(%x: !b, %v0: !b) {
  %r0 = mgb.Subtensor %x[0, 0] [1, 2] [1, 1] : !b -> tensor<1x2xf32>
  %v1 = mgb.SetSubtensor %v0[0, 0] [1, 2] [1, 1] to %r0
      : (!b, tensor<1x2xf32>) -> !b
  %r1 = mgb.Subtensor %x[1, 0] [1, 3] [1, 1] : !b -> tensor<1x3xf32>
  %v2 = mgb.SetSubtensor %v1[1, 0] [1, 3] [1, 1] to %r1
      : (!b, tensor<1x3xf32>) -> !b
  %r2 = mgb.Subtensor %x[2, 0] [1, 4] [1, 1] : !b -> tensor<1x4xf32>
  %v3 = mgb.SetSubtensor %v2[2, 0] [1, 4] [1, 1] to %r2
      : (!b, tensor<1x4xf32>) -> !b
  mgb.assign %v3, %v0 : !b, !b
  return
}
