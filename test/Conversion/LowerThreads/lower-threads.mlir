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
