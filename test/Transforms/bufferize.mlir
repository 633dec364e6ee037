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

// CHECK-LABEL: @views_are_copied
// CHECK: %[[A:.*]] = memref.alloc()
// CHECK: mgb.fusion ins(%arg0 : {{.*}}) outs(%[[A]] :
// CHECK: %[[CAST:.*]] = memref.cast %[[A]]
// CHECK: return %[[CAST]]
func.func @views_are_copied(%x: !t) -> tensor<?x4xf32> {
  %0 = tensor.cast %x : !t to tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @call_results_are_freed
// CHECK-NEXT: %[[R:.*]]:3 = call
// CHECK-DAG: memref.dealloc %[[R]]#0
// CHECK-DAG: memref.dealloc %[[R]]#2
// CHECK-NEXT: return %[[R]]#1
func.func @call_results_are_freed(%x: !t) -> !t {
  %0:3 = call @results_are_fresh(%x) : (!t) -> (!t, !t, !t)
  return %0#1 : !t
}

// The argument is copied once, and the loop then allocates nothing.
// CHECK-LABEL: @loop_in_place
// CHECK: %[[Y:.*]] = memref.alloc(
// CHECK: mgb.fusion ins(%arg0 : {{.*}}) outs(%[[Y]] :
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: mgb.fusion ins(%[[Y]] : {{.*}}) outs(%[[Y]] :
// CHECK-NOT: mgb.fusion
// CHECK: return %[[Y]]
func.func @loop_in_place(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%y = %x) -> tensor<?xf32> {
    %next = mgb.Elemwise exp %y : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// The source's own buffer is left to it, though upstream frees the branch's.
// CHECK-LABEL: @own_buffer
// CHECK: %[[OWN:.*]] = memref.alloc() {bufferization.manual_deallocation}
// CHECK: scf.if
// CHECK: memref.alloc()
// CHECK: memref.dealloc %[[OWN]] {bufferization.manual_deallocation}
// CHECK-NOT: memref.dealloc %[[OWN]]
// CHECK: memref.dealloc
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @own_buffer(%x: !t, %condition: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %own = memref.alloc() : !b
  %0 = scf.if %condition -> !t {
    %exp = mgb.Elemwise exp %x : (!t) -> !t
    scf.yield %exp : !t
  } else {
    scf.yield %x : !t
  }
  mgb.assign %0, %own : !t, !b
  %first = memref.load %own[%c0, %c0] : !b
  memref.dealloc %own : !b
  return %first : f32
}
