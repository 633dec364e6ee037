// Every pass and pipeline prints in a form that parses and runs again.

// RUN: %python %S/Inputs/replay.py %mgb_source/examples/softmax.mlir | FileCheck %s
// CHECK-DAG: --mgb-form-fusions replays
// CHECK-DAG: --mgb-cpu-pipeline replays

// A failure leaves a reproducer, options included, that fails in the same way.

// DEFINE: %{fail} = not mgb-opt %s --mgb-cpu-pipeline='target=x86-64-v3 fuse=false' \
// DEFINE:   --mlir-pass-pipeline-crash-reproducer=%t
// RUN: %{fail} 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: FileCheck %s --input-file=%t --check-prefix=WHOLE
// RUN: not mgb-opt %t --run-reproducer 2>&1 | FileCheck %s --check-prefix=ERROR
// WHOLE: pipeline: "builtin.module({{.*}}alone=true{{.*}}mgb-set-target{gpu=false target=x86-64-v3}

// A local one starts at the pass that failed.

// RUN: %{fail} --mlir-pass-pipeline-local-reproducer --mlir-disable-threading
// RUN: FileCheck %s --input-file=%t --check-prefix=LOCAL
// RUN: not mgb-opt %t --run-reproducer 2>&1 | FileCheck %s --check-prefix=ERROR
// LOCAL: mgb.fusion
// LOCAL: pipeline: "builtin.module(mgb-plan-workspace)"

// ERROR: error: 'func.return' op result 0 must be a scalar, or a new buffer

func.func @sized_by_data(%x: tensor<f32>, %size: memref<index>) -> tensor<?xf32> {
  %n = memref.load %size[] : memref<index>
  %0 = mgb.Broadcast %x to [%n] : tensor<f32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
