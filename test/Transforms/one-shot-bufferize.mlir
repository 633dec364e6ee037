// RUN: mgb-opt %s --one-shot-bufferize="bufferize-function-boundaries \
// RUN:   function-boundary-type-conversion=identity-layout-map" | FileCheck %s

// An operator outside a fusion gets one of its own, and keeps its checks.
// CHECK-LABEL: @lone_operator
// CHECK: cf.assert {{.*}}requires equal extents on axis 0
// CHECK: %[[SUM:.*]] = memref.alloc(
// CHECK-NEXT: mgb.fusion ins(%arg0, %arg1 : {{.*}}) outs(%[[SUM]] :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: mgb.Elemwise add
// CHECK-NOT: memref.copy
// CHECK: return %[[SUM]]
func.func @lone_operator(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
