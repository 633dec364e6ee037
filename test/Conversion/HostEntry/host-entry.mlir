// RUN: mgb-opt %s --mgb-plan-workspace --mgb-emit-host-entry | FileCheck %s

// CHECK-LABEL: func.func private @mgb.shapes.exp(
// CHECK-SAME:      %[[VIEWS:.*]]: !llvm.ptr, %[[REPORT:.*]]: !llvm.ptr) -> !llvm.ptr
// CHECK:         %[[FITS:.*]] = arith.cmpi sle, %[[N:.*]], %[[SIZE:.*]] : index
// CHECK:         cf.cond_br %[[FITS]], ^[[PASSED:.*]], ^[[FAILED:.*]]
// CHECK:       ^[[FAILED]]:
// CHECK:         arith.index_cast %[[N]]
// CHECK-NEXT:    llvm.getelementptr %[[REPORT]][16]
// CHECK:         arith.index_cast %[[SIZE]]
// CHECK-NEXT:    llvm.getelementptr %[[REPORT]][24]
// CHECK:         %[[MESSAGE:.*]] = llvm.mlir.addressof @[[TEXT:.*]] :
// CHECK-NEXT:    return %[[MESSAGE]]
// CHECK:       ^[[PASSED]]:
// CHECK:         arith.index_cast %[[N]]
// CHECK-NEXT:    llvm.getelementptr %[[VIEWS]][536]
// CHECK:         %[[NULL:.*]] = llvm.mlir.zero
// CHECK-NEXT:    return %[[NULL]]

// The user's name is gone, so it cannot hide the C library's.
// CHECK:       func.func private @mgb.run.exp(%{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr) {
// CHECK-NOT:     cf.assert

// CHECK:       llvm.mlir.global private constant @[[TEXT]]("too few elements\00")
// CHECK:       llvm.mlir.global external constant @mgb_function_exp()
// CHECK:         func.constant @mgb.shapes.exp
// CHECK:         func.constant @mgb.run.exp
// CHECK:       func.func @mgb_run_exp(
// CHECK-NEXT:    llvm.mlir.addressof @mgb_function_exp
// CHECK-NEXT:    call @mgbRun(
// CHECK:       func.func @mgb_shapes_exp(
// CHECK-NEXT:    llvm.mlir.addressof @mgb_function_exp
// CHECK-NEXT:    call @mgbInferShapes(
func.func @exp(%x: memref<?xf32>, %n: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %size = memref.dim %x, %c0 : memref<?xf32>
  %fits = arith.cmpi sle, %n, %size : index
  cf.assert %fits, "too few elements"
  %result = memref.alloc(%n) : memref<?xf32>
  return %result : memref<?xf32>
}
