// RUN: mgb-opt %s --mgb-lower-launches | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: mgb-opt %s --mgb-set-target="gpu target=spirv" --mgb-lower-launches=driver=acme \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SPIRV

module attributes {gpu.container_module} {
  gpu.module @mgb.kernels {
    gpu.func @kernel(%x: memref<?xi8>, %counter: memref<1xi32>, %s: f16, %n: index) kernel {
      gpu.return
    }
  }

  // Scratch comes first in the workspace, and the temporaries move up.
  // CHECK-LABEL: func private @f.shapes
  // CHECK: %[[BYTES:.*]] = arith.addi %arg0, %c64
  // CHECK: return %[[BYTES]]
  func.func private @f.shapes(%n: index, %s: f16) -> index {
    return %n : index
  }

  // CHECK-LABEL: func @f(
  // CHECK-SAME: %[[CONTEXT:[a-z0-9]*]]: !llvm.ptr {mgb.context})
  // CHECK: memref.view %arg2[%c64{{.*}}]
  // CHECK: memref.view %arg2[%c0{{.*}}][] : memref<?xi8> to memref<1xi32>
  // CHECK: call @mgbZeroOnDevice(%[[CONTEXT]], %{{.*}}, %c4_i64)
  // CHECK: %[[LIMIT:.*]] = call @mgbGetCooperativeLimit(%[[CONTEXT]],
  // CHECK: %[[SOME:.*]] = arith.maxsi %[[LIMIT]]
  // CHECK: %[[GRID:.*]] = arith.minsi %{{.*}}, %[[SOME]]
  // CHECK-DAG: llvm.store %[[GRID]]
  // CHECK-DAG: llvm.store %arg1, %{{.*}} : f16
  // CHECK: call @mgbLaunch(%[[CONTEXT]],
  // CHECK-NOT: gpu.
  func.func @f(%n: index, %s: f16, %workspace: memref<?xi8> {mgb.workspace})
      attributes {mgb.shapes = @f.shapes} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %shared = arith.constant 512 : i32
    %x = memref.view %workspace[%c0][%n] : memref<?xi8> to memref<?xi8>
    %counter = gpu.alloc () : memref<1xi32>
    gpu.memset %counter, %zero : memref<1xi32>, i32
    gpu.launch_func @mgb.kernels::@kernel blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1)
        dynamic_shared_memory_size %shared
        args(%x : memref<?xi8>, %counter : memref<1xi32>, %s : f16, %n : index) {mgb.cooperative}
    gpu.dealloc %counter : memref<1xi32>
    return
  }

  // CUDA: "pp28\00"
  // CUDA: "cuda\00"
  // SPIRV: "pp28s\00"
  // SPIRV: "acme\00"
  // CHECK: llvm.mlir.global private @mgb.module
}
