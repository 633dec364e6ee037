// RUN: mgb-opt %s --mgb-resolve-calls | FileCheck %s
// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize | FileCheck %s --check-prefix=BUFFERS

!v = tensor<?xf32>
!m = tensor<?x?xf32>
mgb.extern @ramp(f32, f32) -> f32
mgb.extern @matvec(!m, !v) -> !v shapes [m, n] (m, n), (n) -> (m)

// CHECK-LABEL: @scalar
// CHECK:         mgb.Apply @ramp(%{{.*}}, %arg1) : (tensor<?xf32>, f32) -> tensor<?xf32>
// BUFFERS-LABEL: @scalar
// BUFFERS:         mgb.fusion
// BUFFERS:           mgb.Elemwise abs
// BUFFERS-NEXT:      mgb.Apply @ramp
// BUFFERS-NEXT:      mgb.Reduce sum
func.func @scalar(%x: !v, %k: f32) -> tensor<1xf32> {
  %0 = mgb.Elemwise abs %x : (!v) -> !v
  %1 = mgb.call @ramp(%0, %k) : (!v, f32) -> !v
  %2 = mgb.Reduce sum %1 axes [0] : !v -> tensor<1xf32>
  return %2 : tensor<1xf32>
}

// CHECK-LABEL: @tensors
// CHECK:         cf.assert {{.*}}requires the extents that its prototype states, but axis 0 of argument 1 is not axis 1 of argument 0
// CHECK:         %[[ROWS:.*]] = tensor.dim %arg0, %c0
// CHECK:         %[[OUT:.*]] = tensor.empty(%[[ROWS]])
// CHECK:         mgb.call @matvec(%arg0, %arg1) outs(%[[OUT]] : tensor<?xf32>)

// The strided input is copied, and the dense one is not.
// BUFFERS-LABEL: @tensors
// BUFFERS:         mgb.fusion ins(%arg1 : {{.*}}) outs(%[[DENSE:.*]] : memref<?xf32>)
// BUFFERS:         mgb.call @matvec(%arg0, %[[DENSE]]) outs(%[[OUT:.*]] : memref<?xf32>)
// BUFFERS:         return %[[OUT]]
func.func @tensors(%a: !m, %x: !v {bufferization.buffer_layout = strided<[?]>}) -> !v {
  %0 = mgb.call @matvec(%a, %x) : (!m, !v) -> !v
  return %0 : !v
}
