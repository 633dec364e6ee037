// RUN: mgb-opt %s --mgb-check-foreign-ops | FileCheck %s --implicit-check-not=cf.assert

// CHECK-LABEL: @casts
// CHECK: %[[EXTENT:.*]] = memref.dim %arg0
// CHECK: %[[HOLDS:.*]] = arith.cmpi eq, %[[EXTENT]], %c4
// CHECK: cf.assert %[[HOLDS]], "'memref.cast' at {{.*}} requires the extent that its type states on axis 0, but axis 0 of argument 0 is not 4" {mgb.optional}
func.func @casts(%x: memref<?x2xf32>) {
  %0 = memref.cast %x : memref<?x2xf32> to memref<4x2xf32>
  %1 = memref.cast %0 : memref<4x2xf32> to memref<?x?xf32>
  %2 = memref.cast %x : memref<?x2xf32> to memref<*xf32>
  return
}

// CHECK-LABEL: @insertion
// CHECK-COUNT-3: cf.assert {{.*}} on axis 1
// CHECK: cf.assert {{.*}} requires a source that fills the slice on axis 1
func.func @insertion(%x: tensor<4x4xf32>, %row: tensor<?xf32>, %n: index) {
  %0 = tensor.insert_slice %row into %x[1, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<4x4xf32>
  return
}

// CHECK-LABEL: @expansion
// CHECK: cf.assert {{.*}} requires sizes that multiply to the extent on axis 0
func.func @expansion(%x: tensor<?xf32>, %n: index) {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
  return
}

// CHECK-LABEL: @indices
// CHECK: scf.if
// CHECK: cf.assert {{.*}}'memref.store' {{.*}} an index that is not negative
// CHECK: cf.assert {{.*}} an index up to the operand's last
func.func @indices(%x: memref<4xf32>, %i: index, %flag: i1) {
  %c3 = arith.constant 3 : index
  %0 = memref.load %x[%c3] : memref<4xf32>
  scf.if %flag {
    memref.store %0, %x[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @repetition
// CHECK: cf.assert {{.*}} requires a size that is not negative
func.func @repetition(%x: memref<4xf32>, %n: index) {
  %0 = memref.subview %x[1] [%n] [0] : memref<4xf32> to memref<?xf32, strided<[0], offset: 1>>
  return
}

// CHECK-LABEL: @has_no_entry
func.func private @has_no_entry(%x: tensor<?xf32>) {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  return
}
