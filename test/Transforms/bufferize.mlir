// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize | FileCheck %s

!t = tensor<4x4xf32>
!b = memref<4x4xf32>

// CHECK-LABEL: @in_place
// CHECK-NEXT: mgb.fusion ins(%arg0 : memref<4x4xf32>) outs(%arg0 : memref<4x4xf32>)
// CHECK-NOT: mgb.fusion
func.func @in_place(%x: !b) {
  %0 = mgb.Elemwise exp %x : (!b) -> !b
  mgb.assign %0, %x : !b, !b
  mgb.return
}

// CHECK-LABEL: @own_transpose
// CHECK-NEXT: %[[TEMP:.*]] = memref.alloc()
// CHECK-NEXT: mgb.fusion ins(%arg0 : {{.*}}) outs(%[[TEMP]] :
// CHECK: mgb.fusion ins(%[[TEMP]] : {{.*}}) outs(%arg0 :
// CHECK: memref.dealloc %[[TEMP]]
func.func @own_transpose(%x: !b) {
  %0 = mgb.Dimshuffle %x [1, 0] : !b -> !b
  mgb.assign %0, %x : !b, !b
  mgb.return
}

// CHECK-LABEL: @results_are_fresh
// CHECK: %[[A:.*]] = memref.alloc()
// CHECK: %[[B:.*]] = memref.alloc()
// CHECK: %[[C:.*]] = memref.alloc()
// CHECK-NOT: memref.dealloc
// CHECK: return %[[A]], %[[B]], %[[C]]
func.func @results_are_fresh(%x: !t) -> (!t, !t, !t) {
  %0 = mgb.Elemwise exp %x : (!t) -> !t
  return %0, %0, %x : !t, !t, !t
}

// CHECK-LABEL: @argument_layout
// CHECK-NEXT: memref.alloc()
// CHECK-NEXT: mgb.fusion ins(%arg0 : memref<4x4xf32, strided<[1, ?], offset: ?>>)
func.func @argument_layout(%x: !t {bufferization.buffer_layout = strided<[1, ?], offset: ?>}) -> !t {
  %0 = mgb.Elemwise exp %x : (!t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @wide_concat
// CHECK-COUNT-9: memref.subview
// CHECK-NOT: mgb.Concat
func.func @wide_concat(%x: !t) -> tensor<4x36xf32> {
  %0 = mgb.Concat %x, %x, %x, %x, %x, %x, %x, %x, %x axis 1
      : (!t, !t, !t, !t, !t, !t, !t, !t, !t) -> tensor<4x36xf32>
  return %0 : tensor<4x36xf32>
}
