// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize | FileCheck %s

!m = tensor<?x?xf32>
mgb.extern @strided(!m) -> !m shapes [m, n] (m, n) -> (m, n) strided
mgb.extern @dense(!m) -> !m shapes [m, n] (m, n) -> (m, n)

// CHECK-LABEL: @transposed_slice
// CHECK-NOT:     mgb.fusion
// CHECK:         %[[VIEW:.*]] = memref.reinterpret_cast %arg0 to offset: [13], sizes: [3, 4], strides: [-2, 8]
// CHECK-NOT:     mgb.fusion
// CHECK:         mgb.call @strided(%[[VIEW]])
func.func @transposed_slice(%x: tensor<5x8xf32>) -> tensor<3x4xf32> {
  %0 = mgb.Subtensor %x[1, 5] [4, 3] [1, -2] : tensor<5x8xf32> -> tensor<4x3xf32>
  %1 = mgb.Dimshuffle %0 [1, 0] : tensor<4x3xf32> -> tensor<3x4xf32>
  %2 = mgb.call @strided(%1) : (tensor<3x4xf32>) -> tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// CHECK-LABEL: @dense_callee
// CHECK:         mgb.fusion
// CHECK-NOT:     memref.reinterpret_cast
func.func @dense_callee(%x: !m) -> !m {
  %0 = mgb.Dimshuffle %x [1, 0] : !m -> !m
  %1 = mgb.call @dense(%0) : (!m) -> !m
  return %1 : !m
}

// No strides state a reshape of a transpose.
// CHECK-LABEL: @reshaped_transpose
// CHECK:         mgb.fusion
// CHECK-NOT:     memref.reinterpret_cast
func.func @reshaped_transpose(%x: tensor<4x6xf32>) -> tensor<3x8xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %1 = mgb.Reshape %0 to [3, 8] : tensor<6x4xf32> -> tensor<3x8xf32>
  %2 = mgb.call @strided(%1) : (tensor<3x8xf32>) -> tensor<3x8xf32>
  return %2 : tensor<3x8xf32>
}

// CHECK-LABEL: @overwritten_source
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         mgb.call @strided
func.func @overwritten_source(%x: memref<4x4xf32>, %y: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : memref<4x4xf32> -> tensor<4x4xf32>
  mgb.assign %y, %x : tensor<4x4xf32>, memref<4x4xf32>
  %1 = mgb.call @strided(%0) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}
