// RUN: mgb-opt %s --inline --split-input-file | FileCheck %s

func.func private @scale(%x: tensor<?xf32>, %k: f32) -> tensor<?xf32> {
  %0 = mgb.Elemwise mul %k, %k : (f32, f32) -> f32
  %1 = mgb.Elemwise mul %x, %0 : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @operators(
// CHECK-NEXT: %[[NINE:.*]] = mgb.sconst 9.000000e+00
// CHECK-NEXT: %[[RESULT:.*]] = mgb.Elemwise mul %arg0, %[[NINE]]
// CHECK-NEXT: return %[[RESULT]]
func.func @operators(%x: tensor<?xf32>) -> tensor<?xf32> {
  %three = mgb.sconst 3.0 : f32
  %0 = call @scale(%x, %three) : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func private @fill(%x: f32, %out: memref<f32>) {
  mgb.fusion ins(%x : f32) outs(%out : memref<f32>) maps [affine_map<() -> ()>] {
  ^bb0(%in: f32):
    mgb.yield %in : f32
  }
  mgb.return
}

// CHECK-LABEL: @fusion(
// CHECK-NEXT: mgb.fusion ins(%arg1 : f32) outs(%arg0 : memref<f32>)
// CHECK:      }
// CHECK-NEXT: return
func.func @fusion(%out: memref<f32>, %x: f32) {
  call @fill(%x, %out) : (f32, memref<f32>) -> ()
  return
}

// -----

func.func private @report()

func.func private @report_if(%flag: i1) {
  cf.cond_br %flag, ^yes, ^no
^yes:
  call @report() : () -> ()
  mgb.return
^no:
  mgb.return
}

// CHECK-LABEL: @several_returns(
// CHECK-NEXT: cf.cond_br %arg0, ^[[YES:.*]], ^[[END:.*]]
// CHECK-NEXT: ^[[YES]]:
// CHECK-NEXT: call @report()
// CHECK-NEXT: cf.br ^[[END]]
// CHECK-NEXT: ^[[END]]:
// CHECK-NEXT: mgb.return
func.func @several_returns(%flag: i1) {
  call @report_if(%flag) : (i1) -> ()
  mgb.return
}

// -----

// The callee reads both arguments before it writes either. Inlined, with %x for
// both, its second assign would see the first.
func.func private @clear_and_copy(%a: memref<f32>, %b: memref<f32>,
                                  %out: memref<f32>) {
  %zero = mgb.sconst 0.0 : f32
  mgb.assign %zero, %a : f32, memref<f32>
  mgb.assign %b, %out : memref<f32>, memref<f32>
  mgb.return
}

// CHECK-LABEL: @assigns_stay(
// CHECK-NEXT: call @clear_and_copy
func.func @assigns_stay(%x: memref<f32>, %out: memref<f32>) {
  call @clear_and_copy(%x, %x, %out)
      : (memref<f32>, memref<f32>, memref<f32>) -> ()
  mgb.return
}
