// Upstream's passes find the extents of a result without running the operator.

// RUN: mgb-opt %s --resolve-ranked-shaped-type-result-dims --canonicalize --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=mgb.

// CHECK-LABEL: @elemwise(
// CHECK: %[[EXTENT:.*]] = tensor.dim %arg1, %c0
// CHECK-NEXT: return %[[EXTENT]]
func.func @elemwise(%x: tensor<?x1xf32>, %y: tensor<?xf32>) -> index {
  %0 = mgb.Elemwise add %x, %y
      : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %axis = arith.constant 1 : index
  %extent = tensor.dim %0, %axis : tensor<?x?xf32>
  return %extent : index
}

// CHECK-LABEL: @hidden_extent(
// CHECK: return %c4
func.func @hidden_extent(%x: tensor<?xf32>, %y: tensor<4xf32>) -> index {
  %0 = mgb.Elemwise add %x, %y : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
  %axis = arith.constant 0 : index
  %extent = tensor.dim %0, %axis : tensor<?xf32>
  return %extent : index
}

// CHECK-LABEL: @convert_buffer(
// CHECK: %[[EXTENT:.*]] = memref.dim %arg0, %c0
// CHECK-NEXT: return %[[EXTENT]]
func.func @convert_buffer(%x: memref<?xi8>) -> index {
  %0 = mgb.TypeCvt %x : memref<?xi8> -> memref<?xf32>
  %axis = arith.constant 0 : index
  %extent = memref.dim %0, %axis : memref<?xf32>
  return %extent : index
}

// CHECK-LABEL: @reduce(
// CHECK: %[[EXTENT:.*]] = tensor.dim %arg0, %c1
// CHECK-NEXT: return %[[EXTENT]]
func.func @reduce(%x: tensor<?x?xf32>) -> index {
  %0 = mgb.Reduce sum %x axes [0] {keepdim = false}
      : tensor<?x?xf32> -> tensor<?xf32>
  %axis = arith.constant 0 : index
  %extent = tensor.dim %0, %axis : tensor<?xf32>
  return %extent : index
}

// CHECK-LABEL: @shuffle(
// CHECK: %[[EXTENT:.*]] = tensor.dim %arg0, %c0
// CHECK-NEXT: return %[[EXTENT]]
func.func @shuffle(%x: tensor<?x?xf32>) -> index {
  %0 = mgb.Dimshuffle %x [1, -1, 0] : tensor<?x?xf32> -> tensor<?x1x?xf32>
  %axis = arith.constant 2 : index
  %extent = tensor.dim %0, %axis : tensor<?x1x?xf32>
  return %extent : index
}

// CHECK-LABEL: @broadcast(
// CHECK-NEXT: return %arg2
func.func @broadcast(%x: f32, %m: index, %n: index) -> index {
  %0 = mgb.Broadcast %x to [%m, %n] : f32 -> tensor<?x?xf32>
  %axis = arith.constant 1 : index
  %extent = tensor.dim %0, %axis : tensor<?x?xf32>
  return %extent : index
}

// CHECK-LABEL: @reshape(
// CHECK-NEXT: return %arg1
func.func @reshape(%x: tensor<?xf32>, %n: index) -> index {
  %0 = mgb.Reshape %x to [2, %n] : tensor<?xf32> -> tensor<2x?xf32>
  %axis = arith.constant 1 : index
  %extent = tensor.dim %0, %axis : tensor<2x?xf32>
  return %extent : index
}

// CHECK-LABEL: @slice(
// CHECK-NEXT: return %arg2
func.func @slice(%x: tensor<?xf32>, %offset: index, %size: index, %step: index)
    -> index {
  %0 = mgb.Subtensor %x[%offset] [%size] [%step]
      : tensor<?xf32> -> tensor<?xf32>
  %axis = arith.constant 0 : index
  %extent = tensor.dim %0, %axis : tensor<?xf32>
  return %extent : index
}

// CHECK-LABEL: @concat(
// CHECK: %[[X:.*]] = tensor.dim %arg0, %c0
// CHECK-NEXT: %[[EXTENT:.*]] = affine.apply affine_map<()[s0] -> (s0 * 2 + 4)>()[%[[X]]]
// CHECK-NEXT: return %[[EXTENT]]
func.func @concat(%x: tensor<?xf32>, %y: tensor<4xf32>) -> index {
  %0 = mgb.Concat %x, %y, %x axis 0
      : (tensor<?xf32>, tensor<4xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = mgb.Elemwise exp %0 : (tensor<?xf32>) -> tensor<?xf32>
  %axis = arith.constant 0 : index
  %extent = tensor.dim %1, %axis : tensor<?xf32>
  return %extent : index
}

// CHECK-LABEL: @fusion(
// CHECK: %[[EXTENT:.*]] = tensor.dim %arg1, %c0
// CHECK-NEXT: return %[[EXTENT]]
func.func @fusion(%x: tensor<?xf32>, %out: tensor<?xf32>) -> index {
  %0 = mgb.fusion ins(%x : tensor<?xf32>) outs(%out : tensor<?xf32>)
      maps [affine_map<(i) -> (i)>] {
  ^bb0(%in: tensor<?xf32>):
    mgb.yield %in : tensor<?xf32>
  } -> tensor<?xf32>
  %axis = arith.constant 0 : index
  %extent = tensor.dim %0, %axis : tensor<?xf32>
  return %extent : index
}
