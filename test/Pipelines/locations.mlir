// No pass leaves an op or an argument without a location, but for upstream's
// declaration of abort.

// DEFINE: %{opt} = mgb-opt --mlir-print-debuginfo --mlir-print-local-scope
// DEFINE: %{check} = -o /dev/null 2>&1 | grep -v 'llvm.func @abort' \
// DEFINE:   | FileCheck %s --check-prefix=EACH --implicit-check-not='loc(unknown)'
// DEFINE: %{each} = --mlir-print-ir-after-all %{check}
// RUN: %{opt} %s --mgb-cpu-pipeline %{each}
// RUN: %{opt} %s --mgb-cpu-pipeline='fuse=false vectorize=false' %{each}
// RUN: %{opt} %mgb_source/examples/adam.mlir --mgb-cpu-pipeline %{each}
// RUN: %{opt} %mgb_source/examples/normalize_image.mlir --mgb-cpu-pipeline %{each}
// RUN: %{opt} %S/../Integration/Inputs/mixed.mlir --mgb-convert-to-llvm \
// RUN:   --mlir-print-ir-after=mgb-assign-buffers,mgb-lower-to-llvm %{check}
// EACH: IR Dump After LowerToLLVMPass

// An operator's code has its line, though it shares a kernel with others.

// RUN: %{opt} %s --mgb-fuse --mgb-convert-to-affine | FileCheck %s
// RUN: %{opt} %s --mgb-fuse --mgb-convert-to-vector | FileCheck %s
// RUN: %{opt} %s --mgb-cpu-pipeline | FileCheck %s --check-prefix=LLVM

!matrix = tensor<?x64xf32>

func.func @f(%x: !matrix, %y: !matrix) -> tensor<?x1xf32> {
  // CHECK-DAG: cf.assert {{.*}}locations.mlir":[[@LINE+3]]:
  // CHECK-DAG: arith.subf {{.*}}locations.mlir":[[@LINE+2]]:
  // LLVM-DAG: llvm.fsub {{.*}}locations.mlir":[[@LINE+1]]:
  %0 = mgb.Elemwise sub %x, %y : (!matrix, !matrix) -> !matrix
  // CHECK-DAG: math.exp {{.*}}locations.mlir":[[@LINE+2]]:
  // LLVM-DAG: llvm.fdiv {{.*}}locations.mlir":[[@LINE+1]]:
  %1 = mgb.Elemwise sigmoid %0 : (!matrix) -> !matrix
  // CHECK-DAG: arith.addf {{.*}}locations.mlir":[[@LINE+2]]:
  // LLVM-DAG: llvm.fadd {{.*}}locations.mlir":[[@LINE+1]]:
  %2 = mgb.Reduce sum %1 axes [1] : !matrix -> tensor<?x1xf32>
  return %2 : tensor<?x1xf32>
}
