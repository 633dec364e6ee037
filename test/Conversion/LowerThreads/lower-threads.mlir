// RUN: mgb-opt %s --split-input-file --mgb-lower-threads --verify-diagnostics | FileCheck %s

// The closure holds what is not constant: the step, the value, and the buffer's
// address and extent.

// CHECK-LABEL: func.func private @fill.task(
// CHECK-SAME:      %{{.*}}: !llvm.ptr, %[[BEGIN:.*]]: index, %[[END:.*]]: index)
// CHECK:         scf.for %[[NUMBER:.*]] = %[[BEGIN]] to %[[END]]
// CHECK-NEXT:      %[[SCALED:.*]] = arith.muli %[[NUMBER]]
// CHECK-NEXT:      %[[I:.*]] = arith.addi %[[SCALED]], %c2
// CHECK-NEXT:      memref.store %{{.*}}[%[[I]]]
// CHECK-LABEL: func.func private @fill(
// CHECK-SAME:      %[[STEP:arg3]]: index, %[[CONTEXT:.*]]: !llvm.ptr {mgb.context})
// CHECK:         %[[CLOSURE:.*]] = llvm.alloca %{{.*}} x !llvm.struct<(i64, f32, ptr, i64)>
// CHECK:         %[[COUNT:.*]] = arith.ceildivsi %{{.*}}, %[[STEP]]
// CHECK:         %[[TASK:.*]] = constant @fill.task
// CHECK:         call @mgbParallelFor(%[[CONTEXT]], %[[TASK]], %[[CLOSURE]], %[[COUNT]])
func.func private @fill(%out: memref<?xf32>, %x: f32, %end: index, %step: index) {
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c2) to (%end) step (%step) {
    memref.store %x, %out[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func.func @caller(
// CHECK-SAME:      %[[CONTEXT:[^:]*]]: !llvm.ptr {mgb.context})
// CHECK-NEXT:    call @fill({{.*}}, %[[CONTEXT]])
func.func @caller(%out: memref<?xf32>, %x: f32, %n: index) {
  call @fill(%out, %x, %n, %n) : (memref<?xf32>, f32, index, index) -> ()
  return
}

// -----

// CHECK-LABEL: func.func @two_dimensions(
// CHECK-NOT:     mgb.context
// CHECK:         scf.parallel
// CHECK-NOT:   mgbParallelFor
func.func @two_dimensions(%out: memref<?x?xindex>, %a: index, %b: index) {
  scf.parallel (%i, %j) = (%a, %a) to (%b, %b) step (%a, %a) {
    memref.store %i, %out[%i, %j] : memref<?x?xindex>
  }
  return
}

// -----

func.func @tensor(%x: tensor<?xf32>, %a: index, %b: index) {
  // expected-error @below {{uses a value of type 'tensor<?xf32>', which cannot be passed to a task}}
  scf.parallel (%i) = (%a) to (%b) step (%a) {
    %0 = tensor.extract %x[%i] : tensor<?xf32>
  }
  return
}

// -----

// Loops share a closure. The second needs more, through its padding alone.
// CHECK-LABEL: func.func @padded_closure(
// CHECK:         llvm.alloca %{{.*}} x !llvm.array<48 x i8>
// CHECK-NOT:     llvm.alloca
func.func @padded_closure(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64,
                          %x: f32, %y: f32, %z: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    func.call @dense(%a, %b, %c, %d, %e) : (i64, i64, i64, i64, i64) -> ()
  }
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    func.call @padded(%x, %a, %y, %b, %z, %c) : (f32, i64, f32, i64, f32, i64) -> ()
  }
  return
}
func.func private @dense(i64, i64, i64, i64, i64)
func.func private @padded(f32, i64, f32, i64, f32, i64)
