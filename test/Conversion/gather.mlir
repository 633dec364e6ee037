// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-fuse -o %t
// RUN: mgb-opt %t --mgb-convert-to-vector | FileCheck %s
// RUN: mgb-opt %t --mgb-bufferize --mgb-plan-workspace | FileCheck %s --check-prefix=PLANNED
// RUN: mgb-opt %t --mgb-convert-to-linalg | FileCheck %s --check-prefix=LINALG

// A row is looked up once, and then read in whole vectors.

// CHECK-LABEL: func.func private @embed_kernel(
// CHECK:         memref.load
// CHECK:         cf.assert %{{.*}}, "'mgb.Gather' at gather.mlir{{.*}} requires indices from -100 to 99"
// CHECK:         scf.for
// CHECK-NOT:     vector.gather
// CHECK:         vector.load
// CHECK-NOT:     vector.gather
// CHECK:         math.exp

// PLANNED-LABEL: func.func @embed(
// PLANNED-SAME:    mgb.index_checks = ["'mgb.Gather' at gather.mlir{{.*}} requires indices from -100 to 99"]
// PLANNED:         %[[LAST:.*]] = arith.constant 56 : index
// PLANNED:         %[[FAULTS:.*]] = memref.view %{{.*}}[%[[LAST]]][] : memref<?xi8> to memref<1xi64>
// PLANNED:         faults(%[[FAULTS]] : memref<1xi64>)

// LINALG-LABEL: func.func @embed(
// LINALG:         linalg.generic
// LINALG:           cf.assert
// LINALG:           tensor.extract %arg0
func.func @embed(%table: tensor<100x256xf32>, %tokens: tensor<7x1xi32>)
    -> tensor<7x256xf32> {
  %0 = mgb.Gather %table[%tokens] axes [0]
      : (tensor<100x256xf32>, tensor<7x1xi32>) -> tensor<7x256xf32>
  %1 = mgb.Elemwise exp %0 : (tensor<7x256xf32>) -> tensor<7x256xf32>
  return %1 : tensor<7x256xf32>
}

// CHECK-LABEL: func.func private @permute_kernel(
// CHECK:         vector.reduction <or>
// CHECK:         cf.assert %{{.*}} requires indices within its operand"
// CHECK:         vector.gather
func.func @permute(%x: tensor<?xf32>, %order: tensor<64xi64>) -> tensor<64xf32> {
  %0 = mgb.Gather %x[%order] axes [0]
      : (tensor<?xf32>, tensor<64xi64>) -> tensor<64xf32>
  return %0 : tensor<64xf32>
}
