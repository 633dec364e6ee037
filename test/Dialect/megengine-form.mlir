// What MegEngine's JIT writes: generic syntax, signless buffers, numbered modes,
// a name on each op, and attributes in the dictionary, not as properties.

// RUN: mgb-opt %s | FileCheck %s
// RUN: mgb-opt %s --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @gate(
// CHECK-NEXT: %0 = mgb.sconst {name = "slope"} 2.500000e-01 : f32
// CHECK-NEXT: %1 = mgb.Elemwise fuse_mul_add3 %arg0, %0, %arg1 {name = "affine"}
// CHECK-NEXT: %2 = mgb.Elemwise sigmoid %1 {name = "gate"}
// CHECK-NEXT: mgb.assign %2, %arg2 : memref<2x7xf32>, memref<2x7xf32>
// CHECK-NEXT: mgb.return
func.func @gate(%arg0: memref<2x7xf32>, %arg1: memref<1x7xf32>, %arg2: memref<2x7xf32>) attributes {llvm.emit_c_interface} {
  %0 = "mgb.sconst"() {name = "slope", value = 2.500000e-01 : f32} : () -> f32
  %1 = "mgb.Elemwise"(%arg0, %0, %arg1) {mode = 35 : i32, name = "affine"} : (memref<2x7xf32>, f32, memref<1x7xf32>) -> memref<2x7xf32>
  %2 = "mgb.Elemwise"(%1) {mode = 12 : i32, name = "gate"} : (memref<2x7xf32>) -> memref<2x7xf32>
  "mgb.assign"(%2, %arg2) : (memref<2x7xf32>, memref<2x7xf32>) -> ()
  "mgb.return"() : () -> ()
}

// CHECK-LABEL: @column_peaks(
// CHECK-NEXT: %0 = mgb.TypeCvt %arg0 {dtype = 4 : i32, idtype = ui16} : memref<5x3xi16> -> memref<5x3xi32>
// CHECK-NEXT: %1 = mgb.Dimshuffle %0 [1, -1, 0] : memref<5x3xi32> -> memref<3x1x5xi32>
// CHECK-NEXT: %2 = mgb.Reduce max %1 axes [2] : memref<3x1x5xi32> -> memref<3x1x1xi32>
// CHECK-NEXT: mgb.assign %2, %arg1
func.func @column_peaks(%arg0: memref<5x3xi16>, %arg1: memref<3x1x1xi32>) {
  %0 = "mgb.TypeCvt"(%arg0) {dtype = 4 : i32, idtype = ui16} : (memref<5x3xi16>) -> memref<5x3xi32>
  %1 = "mgb.Dimshuffle"(%0) {pattern = [1 : i32, -1 : i32, 0 : i32]} : (memref<5x3xi32>) -> memref<3x1x5xi32>
  %2 = "mgb.Reduce"(%1) {axes = array<i64: 2>, mode = 4 : i32} : (memref<3x1x5xi32>) -> memref<3x1x1xi32>
  "mgb.assign"(%2, %arg1) : (memref<3x1x1xi32>, memref<3x1x1xi32>) -> ()
  mgb.return
}
