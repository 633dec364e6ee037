// RUN: mgb-opt %s --mgb-bufferize --verify-diagnostics
// RUN: mgb-opt %s --mgb-bufferize=deallocate=false | FileCheck %s

// CHECK-LABEL: @unknown_owner
// CHECK-NOT: dealloc

!t = tensor<4xf32>

func.func private @lookup() -> memref<4xf32>

func.func @unknown_owner(%x: !t, %condition: i1) {
  // expected-error @below {{gives a memref whose owner is unknown}}
  %buffer = call @lookup() : () -> memref<4xf32>
  %0 = scf.if %condition -> !t {
    %exp = mgb.Elemwise exp %x : (!t) -> !t
    scf.yield %exp : !t
  } else {
    scf.yield %x : !t
  }
  mgb.assign %0, %buffer : !t, memref<4xf32>
  return
}
