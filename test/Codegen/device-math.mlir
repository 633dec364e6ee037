// RUN: mgb-opt %s --mgb-set-target="gpu target=sm_90" --mgb-lower-device-math | FileCheck %s --check-prefixes=CUDA,NATIVE
// RUN: mgb-opt %s --mgb-set-target="gpu target=gfx942" --mgb-lower-device-math | FileCheck %s --check-prefixes=AMD,NATIVE
// RUN: mgb-opt %s --mgb-set-target="gpu target=spirv" --mgb-lower-device-math | FileCheck %s --check-prefix=SPIRV

gpu.module @mgb.kernels {
  // CUDA: call @__nv_expf(
  // CUDA: call @__nv_fmod(
  // AMD: call @__ocml_exp_f32(
  // AMD: call @__ocml_fmod_f64(
  // SPIRV: call @_Z3expf(
  // SPIRV: call @_Z4fmoddd(
  // NATIVE: math.sqrt
  // SPIRV: math.sqrt
  func.func @functions(%x: f32, %y: f64) -> (f32, f64, f32) {
    %0 = math.exp %x : f32
    %1 = arith.remf %y, %y : f64
    %2 = math.sqrt %x : f32
    return %0, %1, %2 : f32, f64, f32
  }

  // NATIVE: arith.maximumf
  // NATIVE: arith.truncf
  // NATIVE: arith.mului_extended
  // SPIRV-LABEL: func @expanded
  // SPIRV-NOT: {{maximumf|truncf|extended}}
  // SPIRV: return
  func.func @expanded(%x: f32, %y: f32, %n: i64) -> (bf16, i64) {
    %0 = arith.maximumf %x, %y : f32
    %1 = arith.truncf %0 : f32 to bf16
    %low, %high = arith.mului_extended %n, %n : i64
    return %1, %high : bf16, i64
  }
}
