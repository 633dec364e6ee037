// RUN: mgb-opt %s --mgb-set-target="gpu target=sm_90" --mgb-kernels-to-llvm | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: mgb-opt %s --mgb-set-target="gpu target=gfx942" --mgb-kernels-to-llvm | FileCheck %s --check-prefixes=CHECK,AMD
// RUN: mgb-opt %s --mgb-set-target="gpu target=spirv" --mgb-kernels-to-llvm | FileCheck %s --check-prefixes=CHECK,SPIRV

!shared = memref<?xi8, #gpu.address_space<workgroup>>
!slots = memref<64xi32, #gpu.address_space<workgroup>>

// CHECK: module @mgb.kernels attributes {llvm.target_triple =
// CUDA: llvm.mlir.global external @mgb_shared() {addr_space = 3
// CUDA: llvm.func ptx_kernelcc @k(%arg0: !llvm.ptr<1>, %arg1: !llvm.ptr<1>){{.*}}["nvvm.maxntid", "64"]
// AMD: llvm.func amdgpu_kernelcc @k({{.*}}["amdgpu-flat-work-group-size", "1,64"]
// SPIRV: llvm.func spir_kernelcc @k({{.*}}, %arg2: !llvm.ptr<3>){{.*}}intel_reqd_sub_group_size = 32
gpu.module @mgb.kernels {
  gpu.func @k(%x: memref<?xf16>, %counter: memref<1xi32>) kernel attributes {mgb.max_threads = 64 : i32} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %warp = arith.constant 32 : i32
    // CUDA: llvm.nvvm.read.ptx.sreg.tid.x
    // AMD: llvm.amdgcn.workitem.id.x
    // SPIRV: llvm.call @_Z12get_local_idj
    %i = gpu.thread_id x

    // CUDA: llvm.load %{{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<8xf16>
    // SPIRV: llvm.load %{{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<8xi16>
    %v = vector.load %x[%i] : memref<?xf16>, vector<8xf16>
    vector.store %v, %x[%c0] : memref<?xf16>, vector<8xf16>

    // CUDA: llvm.nvvm.shfl.sync.bfly.i32
    // AMD: llvm.amdgcn.ds.bpermute
    // SPIRV: llvm.call @_Z21sub_group_shuffle_xorjj
    %theirs, %valid = gpu.shuffle xor %one, %one, %warp : i32

    // CHECK: llvm.store %{{.*}} : i32, !llvm.ptr<3>
    %memory = gpu.dynamic_shared_memory : !shared
    %slots = memref.view %memory[%c0][] : !shared to !slots
    memref.store %theirs, %slots[%i] : !slots

    // CUDA: llvm.nvvm.barrier
    // AMD: llvm.fence syncscope("workgroup") release
    // AMD-NEXT: llvm.amdgcn.s.barrier
    // SPIRV: llvm.call @_Z7barrierj
    gpu.barrier

    // CUDA: llvm.fence syncscope("device") acq_rel
    // AMD: llvm.fence syncscope("agent") acq_rel
    // CHECK: llvm.atomicrmw add
    // CUDA: llvm.load %{{.*}} atomic syncscope("device") acquire
    %0 = memref.atomic_rmw addi %one, %counter[%c0] : (i32, memref<1xi32>) -> i32
    %1 = memref.atomic_rmw addi %zero, %counter[%c0] : (i32, memref<1xi32>) -> i32
    gpu.return
  }
}
