// RUN: mgb-opt %s --mgb-cpu-pipeline=target=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,VECTOR --implicit-check-not=@square
// RUN: mgb-opt %s --mgb-cpu-pipeline="vectorize=false fuse=false" \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SCALAR --implicit-check-not=mgbParallelFor
// RUN: not mgb-opt %s --mgb-cpu-pipeline=target=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// VECTOR-DAG: llvm.fmul {{.*}} : vector<8xf32>
// VECTOR-DAG: llvm.call @mgbParallelFor
// SCALAR-DAG: "the temporaries must have
// SCALAR-DAG: llvm.fmul {{.*}} : f32
// CHECK:      llvm.func @mgb_run_fourth_power(
// CHECK:      llvm.func @mgb_shapes_fourth_power(
// UNKNOWN:    error: unknown target 'z80'

!t = tensor<?xf32>

func.func private @square(%x: !t) -> !t {
  %0 = mgb.Elemwise mul %x, %x : (!t, !t) -> !t
  return %0 : !t
}

func.func @fourth_power(%x: !t) -> !t {
  %0 = call @square(%x) : (!t) -> !t
  %1 = call @square(%0) : (!t) -> !t
  return %1 : !t
}
