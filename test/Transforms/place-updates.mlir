// RUN: mgb-opt %s --mgb-import-buffers --mgb-place-updates | FileCheck %s

!b = memref<8xf32>
!t = tensor<8xf32>
!y = tensor<3xf32>

// A negative step becomes a reversed update.

// CHECK-LABEL: @in_memory(
// CHECK:         %[[OLD:.*]] = bufferization.to_tensor %arg0
// CHECK:         %[[REVERSED:.*]] = mgb.Subtensor %{{.*}}[2] [3] [-1]
// CHECK:         %[[NEW:.*]] = tensor.insert_slice %[[REVERSED]] into %[[OLD]][2] [3] [2]
// CHECK:         materialize_in_destination %[[NEW]] in writable %arg0
func.func @in_memory(%x: !b, %y: !y) {
  %0 = mgb.SetSubtensor %x[6] [3] [-2] to %y : (!b, !y) -> !b
  mgb.assign %0, %x : !b, !b
  return
}

// CHECK-LABEL: @padding(
// CHECK:         mgb.SetSubtensor
// CHECK-NOT:     insert_slice
func.func @padding(%y: !y, %fill: f32) -> !t {
  %0 = mgb.Broadcast %fill to [8] : f32 -> !t
  %1 = mgb.SetSubtensor %0[2] [3] [1] to %y : (!t, !y) -> !t
  return %1 : !t
}

// CHECK-LABEL: @updated_twice(
// CHECK:         mgb.Elemwise exp
// CHECK-NEXT:    mgb.Broadcast
// CHECK-NEXT:    tensor.insert_slice
// CHECK-NEXT:    materialize_in_destination
func.func @updated_twice(%x: !b, %y: !y) {
  %0 = mgb.SetSubtensor %x[2] [3] [1] to %y : (!b, !y) -> !b
  %1 = mgb.Subtensor %0[2] [3] [1] : !b -> !y
  %2 = mgb.Elemwise exp %1 : (!y) -> !y
  %3 = mgb.SetSubtensor %0[2] [3] [1] to %2 : (!b, !y) -> !b
  mgb.assign %3, %x : !b, !b
  return
}

// CHECK-LABEL: @transposed(
// CHECK:         %[[OLD:.*]] = bufferization.to_tensor %arg0
// CHECK:         %[[NEW:.*]] = tensor.insert_slice %{{.*}} into %[[OLD]][0, 1] [4, 2] [1, 1]
// CHECK-NEXT:    materialize_in_destination %[[NEW]] in writable %arg0
func.func @transposed(%x: memref<4x6xf32>, %y: f32) {
  %0 = mgb.Dimshuffle %x [1, 0] : memref<4x6xf32> -> tensor<6x4xf32>
  %1 = mgb.SetSubtensor %0[1, 0] [2, 4] [1, 1] to %y
      : (tensor<6x4xf32>, f32) -> tensor<6x4xf32>
  %2 = mgb.Dimshuffle %1 [1, 0] : tensor<6x4xf32> -> tensor<4x6xf32>
  mgb.assign %2, %x : tensor<4x6xf32>, memref<4x6xf32>
  return
}
