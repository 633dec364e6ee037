// RUN: mgb-opt %s --mgb-gpu-pipeline=target=sm_90 | mgb-opt | FileCheck %s
// RUN: mgb-translate %s --mgb-to-ptx --target=sm_90 | FileCheck %s --check-prefix=PTX
// RUN: mgb-translate %s --mgb-to-hsaco --assembly | FileCheck %s --check-prefix=AMD
// RUN: mgb-translate %s --mgb-to-spirv --assembly | FileCheck %s --check-prefix=SPIRV
// RUN: mgb-translate %s --mgb-to-llvmir --target=sm_90 | FileCheck %s --check-prefix=HOST

// Each stage prints, parses again and runs alone.
// RUN: mgb-opt %s --mgb-fuse --mgb-set-target="gpu target=sm_90" --mgb-assign-buffers --mgb-plan-workspace \
// RUN:   | mgb-opt --mgb-choose-gpu-schedules | mgb-opt --mgb-fusions-to-gpu \
// RUN:   | mgb-opt --mgb-lower-device-math | mgb-opt --mgb-lower-launches \
// RUN:   | mgb-opt --mgb-kernels-to-llvm \
// RUN:   | mgb-opt --mgb-emit-host-entry --mgb-lower-to-llvm | FileCheck %s

// RUN: not mgb-opt %s --mgb-gpu-pipeline=target=native 2>&1 | FileCheck %s --check-prefix=NOT-GPU
// RUN: not mgb-opt %s --mgb-cpu-pipeline=target=sm_90 2>&1 | FileCheck %s --check-prefix=NOT-CPU
// RUN: not mgb-translate %s --mgb-to-ptx --target=gfx942 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: sed 's/sqrt %a/exp %a/' %s | env CUDA_HOME=%t.missing not mgb-translate --mgb-to-ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING

// CHECK: module @mgb.kernels
// CHECK: llvm.func ptx_kernelcc @f_kernel0
// CHECK: llvm.call @mgbLaunch
// CHECK: llvm.func @mgb_run_f

// PTX: .target sm_90
// PTX-COUNT-3: ld.global.v4.b32
// PTX-NOT: {{approx|fma}}
// PTX: sqrt.rn.f32
// PTX-NOT: {{approx|fma}}
// PTX: st.global.v4.b32
// PTX-NOT: {{approx|fma}}

// AMD: amdgcn-amd-amdhsa--gfx942
// AMD-COUNT-3: global_load_dwordx4
// AMD: global_store_dwordx4

// SPIRV: OpEntryPoint Kernel %{{.*}} "f_kernel0"
// SPIRV: ContractionOff

// HOST: @mgb.module = private global {{.*}} ptr @mgb.image
// HOST: @mgb.image = {{.*}}.entry f_kernel0

// NOT-GPU: error: requires the name of a GPU, but has 'native'
// NOT-CPU: error: requires the name of a CPU, but has 'sm_90'
// OTHER: error: this output is for a target such as sm_80, but the device is amdgcn-amd-amdhsa
// MISSING: error: compiling for sm_80 needs nvvm/libdevice/libdevice.10.bc, which is not under '{{.*}}.missing': set CUDA_HOME

func.func @f(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = mgb.Elemwise sqrt %a : (tensor<?xf32>) -> tensor<?xf32>
  %1 = mgb.Elemwise mul %0, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %2 = mgb.Elemwise add %1, %c : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
