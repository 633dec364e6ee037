// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=mgb.fusion --implicit-check-not=memref.alloc

!b = memref<8xf32>
!y = tensor<3xf32>

// CHECK-LABEL: @from_another_array(
// CHECK:         %[[WINDOW:.*]] = memref.subview %arg1[1] [3] [1]
// CHECK:         mgb.fusion ins(%arg0 : {{.*}}) outs(%[[WINDOW]] :
func.func @from_another_array(%a: !b, %b: !b) {
  %left = mgb.Subtensor %a[0] [3] [1] : !b -> !y
  %right = mgb.Subtensor %a[2] [3] [1] : !b -> !y
  %sum = mgb.Elemwise add %left, %right : (!y, !y) -> !y
  %0 = mgb.SetSubtensor %b[1] [3] [1] to %sum : (!b, !y) -> !b
  mgb.assign %0, %b : !b, !b
  return
}

// CHECK-LABEL: @same_place_and_between(
// CHECK:         %[[WINDOW:.*]] = memref.subview %arg0[1] [3] [2]
// CHECK:         mgb.fusion ins(%arg0 : {{.*}}) outs(%[[WINDOW]] :
func.func @same_place_and_between(%x: !b) {
  %even = mgb.Subtensor %x[2] [3] [2] : !b -> !y
  %odd = mgb.Subtensor %x[1] [3] [2] : !b -> !y
  %sum = mgb.Elemwise add %even, %odd : (!y, !y) -> !y
  %0 = mgb.SetSubtensor %x[1] [3] [2] to %sum : (!b, !y) -> !b
  mgb.assign %0, %x : !b, !b
  return
}

// CHECK-LABEL: @overlapping(
// CHECK:         %[[TEMP:.*]] = memref.alloc() {{.*}} : memref<3xf32>
// CHECK:         mgb.fusion ins(%arg0 : {{.*}}) outs(%[[TEMP]] :
// CHECK:         %[[WINDOW:.*]] = memref.subview %arg0[1] [3] [1]
// CHECK:         mgb.fusion ins(%[[TEMP]] : {{.*}}) outs(%[[WINDOW]] :
func.func @overlapping(%x: !b) {
  %left = mgb.Subtensor %x[0] [3] [1] : !b -> !y
  %0 = mgb.SetSubtensor %x[1] [3] [1] to %left : (!b, !y) -> !b
  mgb.assign %0, %x : !b, !b
  return
}

// Only the part that is about to be overwritten is saved.

// CHECK-LABEL: @swap(
// CHECK:         memref.alloc() {{.*}} : memref<3xf32>
// CHECK-COUNT-3: mgb.fusion
func.func @swap(%x: !b) {
  %low = mgb.Subtensor %x[0] [3] [1] : !b -> !y
  %high = mgb.Subtensor %x[4] [3] [1] : !b -> !y
  %0 = mgb.SetSubtensor %x[0] [3] [1] to %high : (!b, !y) -> !b
  %1 = mgb.SetSubtensor %0[4] [3] [1] to %low : (!b, !y) -> !b
  mgb.assign %1, %x : !b, !b
  return
}

// CHECK-LABEL: @old_value_lives_on(
// CHECK:         %[[COPY:.*]] = memref.alloc() {{.*}} : memref<8xf32>
// CHECK:         mgb.fusion ins(%arg0 : {{.*}}) outs(%[[COPY]] :
// CHECK:         %[[WINDOW:.*]] = memref.subview %[[COPY]][1] [3] [1]
// CHECK:         mgb.fusion {{.*}} outs(%[[WINDOW]] :
// CHECK:         mgb.fusion {{.*}} outs(%arg0 :
func.func @old_value_lives_on(%x: !b, %y: f32) {
  %0 = mgb.SetSubtensor %x[1] [3] [1] to %y : (!b, f32) -> !b
  %1 = mgb.Elemwise sub %0, %x : (!b, !b) -> !b
  mgb.assign %1, %x : !b, !b
  return
}
