// RUN: mgb-opt %s --mgb-form-fusions | FileCheck %s --check-prefix=FREE
// RUN: mgb-opt %s --mgb-form-fusions=max-inputs=2 | FileCheck %s --check-prefix=TWO
// RUN: mgb-opt %s --mgb-form-fusions=max-outputs=1 | FileCheck %s --check-prefix=ONE
// RUN: mgb-opt %s --mgb-form-fusions=reductions=false | FileCheck %s --check-prefix=ALONE
// RUN: mgb-opt %s --mgb-form-fusions='max-inputs=2 reductions=false' \
// RUN:   --remarks-filter=mgb-fuse -o /dev/null 2>&1 | FileCheck %s --check-prefix=WHY

// WHY-DAG: the backend's kernels take no more inputs
// WHY-DAG: the backend does not fuse reductions

!v = tensor<8xf32>

// A constant is no input, and an array that is read twice is one.

// FREE-LABEL: @chain
// FREE:       mgb.fusion
// FREE-NOT:   mgb.fusion
// TWO-LABEL:  @chain
// TWO:        %[[AB:.*]] = mgb.fusion ins(%arg0, %arg1 :
// TWO:        mgb.fusion ins(%[[AB]], %arg2 :
// TWO-NOT:    mgb.fusion
func.func @chain(%a: !v, %b: !v, %c: !v) -> !v {
  %two = mgb.sconst 2.0 : f32
  %0 = mgb.Elemwise add %a, %b : (!v, !v) -> !v
  %1 = mgb.Elemwise mul %0, %c : (!v, !v) -> !v
  %2 = mgb.Elemwise mul %1, %two : (!v, f32) -> !v
  %3 = mgb.Elemwise sub %2, %c : (!v, !v) -> !v
  return %3 : !v
}

// FREE-LABEL:  @siblings
// FREE:        mgb.fusion
// FREE-NOT:    mgb.fusion
// TWO-LABEL:   @siblings
// TWO-COUNT-2: mgb.fusion
// ONE-LABEL:   @siblings
// ONE-COUNT-2: mgb.fusion
// ONE-LABEL:   @reduction
func.func @siblings(%a: !v, %b: !v, %c: !v) -> (!v, !v) {
  %0 = mgb.Elemwise add %a, %b : (!v, !v) -> !v
  %1 = mgb.Elemwise add %a, %c : (!v, !v) -> !v
  return %0, %1 : !v, !v
}

// FREE-LABEL:  @reduction
// FREE:        mgb.fusion
// FREE-NOT:    mgb.fusion
// ALONE-LABEL: @reduction
// ALONE:       mgb.fusion
// ALONE:       mgb.Elemwise abs
// ALONE-NEXT:  mgb.Elemwise exp
// ALONE-NEXT:  mgb.yield
// ALONE:       ^bb0
// ALONE-NEXT:  mgb.Reduce
// ALONE-NEXT:  mgb.yield
// ALONE:       ^bb0
// ALONE-NEXT:  mgb.Elemwise true_div
func.func @reduction(%a: !v) -> !v {
  %0 = mgb.Elemwise abs %a : (!v) -> !v
  %1 = mgb.Elemwise exp %0 : (!v) -> !v
  %2 = mgb.Reduce sum %1 axes [0] : !v -> tensor<1xf32>
  %3 = mgb.Elemwise true_div %1, %2 : (!v, tensor<1xf32>) -> !v
  return %3 : !v
}
