// RUN: mgb-opt %s --mgb-grad="function=f wrt=1 keep-results" | FileCheck %s
// RUN: not mgb-opt %s --mgb-grad=function=h 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not mgb-opt %s --mgb-grad=wrt=2 2>&1 | FileCheck %s --check-prefix=WRT
// RUN: mgb-opt %S/../../examples/layer_norm.mlir --mgb-grad=wrt=0,1,2 --mgb-fuse \
// RUN:   | FileCheck %s --check-prefix=NORM

// CHECK-LABEL: @f_grad(%arg0: f32, %arg1: f32, %arg2: f32) -> (f32, f32)
// CHECK-NEXT: %[[R:.*]] = mgb.Elemwise mul %arg0, %arg1
// CHECK-NEXT: %[[G:.*]] = mgb.Elemwise mul %arg2, %arg0
// CHECK-NEXT: return %[[R]], %[[G]]
// CHECK-NOT: @g_grad
// NAME: error: the module has no function @h to differentiate
// WRT: grad-options.mlir:[[@LINE+1]]:1: error: cannot differentiate @f: it has no float argument 2
func.func @f(%x: f32, %y: f32) -> f32 {
  %0 = mgb.Elemwise mul %x, %y : (f32, f32) -> f32
  return %0 : f32
}

func.func @g(%x: f32) -> f32 {
  return %x : f32
}

// NORM-LABEL: @layer_norm_grad
// NORM-COUNT-2: mgb.fusion
// NORM-NOT: mgb.fusion
