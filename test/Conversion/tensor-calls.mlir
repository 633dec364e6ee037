// RUN: mgb-opt %s --mgb-bufferize --mgb-plan-workspace --mgb-lower-tensor-calls \
// RUN:   | FileCheck %s --implicit-check-not=mgb.call
// RUN: mgb-opt %s --mgb-convert-to-llvm | FileCheck %s --check-prefix=MEMREF
// RUN: mgb-opt %s --mgb-convert-to-linalg | FileCheck %s --check-prefix=LINALG
// RUN: not mgb-opt %s --mgb-gpu-pipeline=driver=mine 2>&1 | FileCheck %s --check-prefix=GPU
// RUN: not mgb-opt %s --mgb-lower-tensor-calls 2>&1 | FileCheck %s --check-prefix=EARLY

!v = tensor<?xf32>
mgb.extern @sort(!v) -> !v shapes [n] (n) -> (n)
    implementations [#mgb.implementation<backend = "any", symbol = "sort_f32">]
mgb.extern @bessel(f32) -> f32
    implementations [#mgb.implementation<backend = "any", function = @body>]
func.func private @body(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}

// MEMREF: llvm.call @mgbCallExternal
// MEMREF-NOT: mgbGetCode

// LINALG: mgb.call @sort(%arg0) outs(
// LINALG: linalg.generic
// LINALG: arith.negf

// GPU: error: no implementation of @sort for backend 'mine' (registered: 'any')
// EARLY: error: 'mgb.call' op is on tensors: run --mgb-bufferize first

// CHECK: func.func @main({{.*}} %[[CONTEXT:[^ ]*]]: !llvm.ptr {mgb.context})
// CHECK:   %[[ENTRY:.*]] = constant @sort_f32
// CHECK:   call @mgbCallExternal(%[[CONTEXT]], %{{.*}}, %[[ENTRY]],
// CHECK:   call @mgbGetCode(%[[CONTEXT]])
// CHECK:   cf.cond_br %{{.*}}, ^[[REST:.*]], ^[[EXIT:.*]]
// CHECK: ^[[EXIT]]:
// CHECK-NEXT: return
// CHECK: ^[[REST]]:
// CHECK:   mgb.fusion
func.func @main(%x: !v) -> !v {
  %0 = mgb.call @sort(%x) : (!v) -> !v
  %1 = mgb.call @bessel(%0) : (!v) -> !v
  return %1 : !v
}
