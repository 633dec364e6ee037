// RUN: mgb-opt %s --mgb-import-buffers --split-input-file --verify-diagnostics | FileCheck %s

!b = memref<4xf32>

// CHECK-LABEL: @sees_earlier_assign
// CHECK-SAME: (%[[X:.*]]: memref<4xf32>, %[[Y:.*]]: memref<4xf32>)
// CHECK-NEXT: %[[OLD:.*]] = bufferization.to_tensor %[[X]] restrict
// CHECK-NEXT: %[[NEG:.*]] = mgb.Elemwise negate %[[OLD]] : (tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: %[[EXP:.*]] = mgb.Elemwise exp %[[NEG]]
// CHECK-NEXT: materialize_in_destination %[[NEG]] in writable %[[X]]
// CHECK-NEXT: materialize_in_destination %[[EXP]] in writable %[[Y]]
// CHECK-NEXT: {{^ *}}return
func.func @sees_earlier_assign(%x: !b, %y: !b) {
  %0 = mgb.Elemwise negate %x : (!b) -> !b
  mgb.assign %0, %x : !b, !b
  %1 = mgb.Elemwise exp %x : (!b) -> !b
  mgb.assign %1, %y : !b, !b
  mgb.return
}

// CHECK-LABEL: @writes_only_the_last_value
// CHECK: %[[EXP:.*]] = mgb.Elemwise exp
// CHECK-NEXT: materialize_in_destination %[[EXP]]
// CHECK-NEXT: return
func.func @writes_only_the_last_value(%x: !b, %y: !b) {
  %0 = mgb.Elemwise negate %x : (!b) -> !b
  mgb.assign %0, %y : !b, !b
  %1 = mgb.Elemwise exp %x : (!b) -> !b
  mgb.assign %1, %y : !b, !b
  mgb.return
}

// CHECK-LABEL: @broadcasts_the_source
// CHECK: %[[N:.*]] = memref.dim %arg1
// CHECK: %[[ALL:.*]] = mgb.Broadcast %arg0 to [%[[N]], 4] : f32 -> tensor<?x4xf32>
// CHECK: materialize_in_destination %[[ALL]] in writable %arg1
func.func @broadcasts_the_source(%x: f32, %y: memref<?x4xf32>) {
  mgb.assign %x, %y : f32, memref<?x4xf32>
  mgb.return
}

// CHECK-LABEL: @writes_before_other_dialects_look
// CHECK: materialize_in_destination
// CHECK-NEXT: memref.store
// CHECK-NEXT: %[[NEW:.*]] = bufferization.to_tensor %arg0
// CHECK-NEXT: mgb.Elemwise exp %[[NEW]]
func.func @writes_before_other_dialects_look(%x: !b, %v: f32, %i: index) {
  %0 = mgb.Elemwise negate %x : (!b) -> !b
  mgb.assign %0, %x : !b, !b
  memref.store %v, %x[%i] : !b
  %1 = mgb.Elemwise exp %x : (!b) -> !b
  mgb.assign %1, %x : !b, !b
  mgb.return
}

// CHECK-LABEL: @sees_assign_through_a_subview
// CHECK: %[[HALF:.*]] = memref.subview
// CHECK: materialize_in_destination %{{.*}} in writable %[[HALF]]
// CHECK-NEXT: bufferization.to_tensor %arg0
func.func @sees_assign_through_a_subview(%x: !b, %y: !b, %v: f32) {
  %half = memref.subview %x[0] [2] [1] : !b to memref<2xf32, strided<[1]>>
  mgb.assign %v, %half : f32, memref<2xf32, strided<[1]>>
  mgb.assign %x, %y : !b, !b
  mgb.return
}

// CHECK-LABEL: @returns_a_buffer
// CHECK: %[[NEW:.*]] = memref.alloc()
// CHECK: materialize_in_destination %{{.*}} in writable %[[NEW]]
// CHECK-NEXT: return %[[NEW]]
func.func @returns_a_buffer(%x: !b) -> !b {
  %0 = mgb.Elemwise negate %x : (!b) -> !b
  return %0 : !b
}

// -----

func.func @result_with_gaps(%x: memref<4xf32>) -> memref<4xf32, strided<[2]>> {
  // expected-error @below {{gives a dense array, which its other users cannot take as}}
  %0 = mgb.Elemwise negate %x : (memref<4xf32>) -> memref<4xf32, strided<[2]>>
  return %0 : memref<4xf32, strided<[2]>>
}
