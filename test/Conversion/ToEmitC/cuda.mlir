// RUN: mgb-translate --mgb-to-cuda --target=sm_90 %s | FileCheck %s
// RUN: mgb-translate --mgb-to-cuda --target=sm_75 %s | FileCheck %s --check-prefix=OLD
// RUN: not mgb-translate --mgb-to-cuda --target=gfx942 %s 2>&1 | FileCheck %s --check-prefix=AMD
// RUN: not mgb-translate --mgb-to-c --target=sm_90 %s 2>&1 | FileCheck %s --check-prefix=C

// AMD: error: CUDA source is for a target such as sm_80, but the device is amdgcn
// C:   error: C source is for a CPU, but the target is a GPU

// OLD-NOT: cvt.rn.bf16
// OLD:     static __device__ uint16_t {{.*}}truncf_f32_bf16(float v1) {

// CHECK:       asm("cvt.rn.bf16.f32
// CHECK-LABEL: extern "C" __global__ __launch_bounds__({{[0-9]+}}) void f_kernel0(float* v1, uint16_t* v2
// CHECK:         blockIdx.x * {{[0-9]+}}u + threadIdx.x
// CHECK:         mgb_vector<float, 4> {{.*}} = mgb_load<4>(
// CHECK:         __fadd_rn(__fmul_rn(
// CHECK:         mgb_store(
!v = tensor<4096xf32>
func.func @f(%x: !v) -> tensor<4096xbf16> {
  %0 = mgb.Elemwise mul %x, %x : (!v, !v) -> !v
  %1 = mgb.Elemwise add %0, %x : (!v, !v) -> !v
  %2 = mgb.TypeCvt %1 : !v -> tensor<4096xbf16>
  return %2 : tensor<4096xbf16>
}
