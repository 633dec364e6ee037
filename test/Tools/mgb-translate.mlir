// RUN: mgb-translate --mgb-to-llvmir --target=skylake-avx512 %s -o %t.ll
// RUN: FileCheck %s --input-file=%t.ll
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=X86 --implicit-check-not=vfmadd
// RUN: mgb-translate --mgb-to-llvmir --target=aarch64 %s | llc \
// RUN:   | FileCheck %s --check-prefix=ARM --implicit-check-not=fmla

// IR that is lowered already passes through.
// RUN: mgb-opt %s --mgb-cpu-pipeline=target=x86-64-v3 | mgb-translate --mgb-to-llvmir | FileCheck %s

// CHECK: target triple = "x86_64-unknown-linux-gnu"
// CHECK: define i32 @mgb_run_multiply_add(ptr %0, ptr %1, ptr %2)

// LLVM prefers 256 bits on this processor, but ours stay whole.
// X86: vmulps {{.*}}%zmm
// X86: vaddps {{.*}}%zmm
// ARM: fmul v{{.*}}.4s
// ARM: fadd v{{.*}}.4s

// A failure leaves the output as it was.
// RUN: echo "mgb.nop" | not mgb-translate --mgb-to-llvmir -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD
// RUN: FileCheck %s --input-file=%t.ll
// BAD: <stdin>:1:1: error:

!t = tensor<?xf32>
func.func @multiply_add(%a: !t, %b: !t, %c: !t) -> !t {
  %0 = mgb.Elemwise fuse_mul_add3 %a, %b, %c : (!t, !t, !t) -> !t
  return %0 : !t
}
