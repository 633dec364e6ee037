// RUN: mgb-opt %s --split-input-file --mgb-bufferize --mgb-plan-workspace | FileCheck %s

// The first and third temporaries are never live together. Each takes 400
// bytes, and starts at a multiple of 64.

// CHECK-LABEL: func.func private @chain.shapes(%{{.*}}: memref<100xf32>) -> index
// CHECK-NEXT:    %[[BYTES:.*]] = arith.constant 896 : index
// CHECK-NEXT:    return %[[BYTES]]
// CHECK-LABEL: func.func @chain(
// CHECK-SAME:      %[[RESULT:[^:]*]]: memref<100xf32> {mgb.result, mgb.written = array<i64: 0>},
// CHECK-SAME:      %[[WORKSPACE:[^:]*]]: memref<?xi8> {mgb.workspace})
// CHECK-SAME:      attributes {mgb.kernels = 4 : i64, mgb.shapes = @chain.shapes}
// CHECK-DAG:     %[[FIRST:.*]] = arith.constant 0 : index
// CHECK-DAG:     %[[SECOND:.*]] = arith.constant 448 : index
// CHECK:         memref.view %[[WORKSPACE]][%[[FIRST]]][]
// CHECK:         memref.view %[[WORKSPACE]][%[[SECOND]]][]
// CHECK:         memref.view %[[WORKSPACE]][%[[FIRST]]][]
// CHECK-NOT:     alloc
// CHECK:         outs(%[[RESULT]] :
// CHECK-NOT:     alloc
// CHECK:         return{{$}}
!t = tensor<100xf32>
func.func @chain(%x: !t) -> !t {
  %0 = mgb.Elemwise exp %x : (!t) -> !t
  %1 = mgb.Elemwise sin %0 : (!t) -> !t
  %2 = mgb.Elemwise cos %1 : (!t) -> !t
  %3 = mgb.Elemwise log %2 : (!t) -> !t
  return %3 : !t
}

// -----

// The checks move to the shape function, with one more for overflow.

// CHECK-LABEL: func.func private @dynamic.shapes(
// CHECK-SAME:      -> (index, index)
// CHECK:         cf.assert {{.*}} argument 0 {{.*}} argument 1
// CHECK:         arith.mului_extended
// CHECK:         cf.assert {{.*}} "the temporaries must have fewer than 2^62 bytes"
// CHECK-LABEL: func.func @dynamic(
// CHECK-NOT:     cf.assert
// CHECK:         memref.view {{.*}} to memref<?xf32>
!t = tensor<?xf32>
func.func @dynamic(%x: !t, %y: !t) -> !t {
  %0 = mgb.Elemwise add %x, %y : (!t, !t) -> !t
  %1 = mgb.Elemwise exp %0 : (!t) -> !t
  return %1 : !t
}

// -----

// %early is dead before the result is written, and %straight is read only by
// the point that overwrites it. Neither holds for %late.

// CHECK-LABEL: func.func @in_place(
// CHECK-SAME:      {mgb.result, mgb.written = array<i64: 0, 1>}
// CHECK-SAME:      {mgb.result, mgb.written = array<i64: 0, 1>}
!t = tensor<4x4xf32>
func.func @in_place(%early: !t, %straight: !t, %late: !t) -> (!t, !t) {
  %0 = mgb.Elemwise exp %early : (!t) -> !t
  %1 = mgb.Elemwise add %0, %straight : (!t, !t) -> !t
  %2 = mgb.Dimshuffle %late [1, 0] : !t -> !t
  return %1, %2 : !t, !t
}

// -----

// CHECK-LABEL: func.func @buffer_and_scalar(
// CHECK-SAME:      %{{[^:]*}}: memref<4xf32> {mgb.written = array<i64>},
// CHECK-SAME:      %[[X:[^:]*]]: f32,
// CHECK-SAME:      %[[RESULT:[^:]*]]: memref<f32> {mgb.result, mgb.written = array<i64>})
// CHECK:         memref.store %[[X]], %[[RESULT]][]
func.func @buffer_and_scalar(%out: memref<4xf32>, %x: f32) -> f32 {
  mgb.assign %x, %out : f32, memref<4xf32>
  return %x : f32
}

// -----

// A size that depends on data cannot be planned.

// CHECK-LABEL: func.func @sized_by_data(
// CHECK-NOT:     mgb.workspace
// CHECK:         memref.alloc
// CHECK:         memref.dealloc
func.func @sized_by_data(%size: memref<index>) {
  %n = memref.load %size[] : memref<index>
  %0 = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %0 : memref<?xf32>
  return
}
