// RUN: mgb-translate --mgb-to-header %s -o %t.h
// RUN: FileCheck %s --input-file=%t.h --check-prefix=HEADER --implicit-check-not=hidden
// RUN: echo '#include "%t.h"' | %cc -I%mgb_source/include -fsyntax-only -Wall -Werror -x c++ -

// HEADER:      static_assert(MGB_ABI_VERSION >= 1,
// HEADER:      /// scale
// HEADER-NEXT: ///   argument 0: f32[?, 3]
// HEADER-NEXT: ///   argument 1: f32
// HEADER-NEXT: ///   result 0: f32[?, 3]
// HEADER-NEXT: MgbCompanion mgb_shapes_scale;
// HEADER-NEXT: MgbEntry mgb_run_scale;
// HEADER-NEXT: extern const MgbFunction mgb_function_scale;

// An object defines the header's symbols alone, and needs only the runtime's.
// RUN: mgb-translate --mgb-to-object --target=aarch64 %s -o %t.o
// RUN: llvm-readobj -h %t.o | FileCheck %s --check-prefix=ARM
// RUN: llvm-nm -g %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not='{{ [A-Z] }}'
// RUN: mgb-translate --mgb-to-object --target=sm_87 --host=aarch64 %s -o %t.o
// RUN: llvm-readobj -h %t.o | FileCheck %s --check-prefix=ARM
// RUN: grep -aq '.target sm_87' %t.o
// RUN: mgb-translate --mgb-to-object --target=gfx942 %s | grep -aq amdgcn-amd-amdhsa--gfx942

// ARM: Arch: aarch64
// SYMBOLS: U mgbInferShapes
// SYMBOLS: U mgbParallelFor
// SYMBOLS: U mgbRun
// SYMBOLS: D mgb_function_scale
// SYMBOLS: T mgb_run_scale
// SYMBOLS: T mgb_shapes_scale

// What runs before the runtime checks the CPU suits any CPU. The bits are
// sse3 to sahf.
// RUN: mgb-translate --mgb-to-llvmir --target=x86-64-v2 %s | FileCheck %s --check-prefix=ENTRY
// ENTRY: @mgb_function_scale = {{.*}}, i64 127, i64 0, ptr null }
// ENTRY: define i32 @mgb_run_scale({{.*}}) [[BASELINE:#[0-9]+]]
// ENTRY: define i32 @mgb_shapes_scale({{.*}}) [[BASELINE]]
// ENTRY: attributes [[BASELINE]] = {{.*}}"target-cpu"="x86-64"

// A GPU's host code needs nothing of the machine that compiled it.
// RUN: mgb-translate --mgb-to-llvmir --target=sm_90 %s | FileCheck %s --check-prefix=GPU
// GPU: @mgb_function_scale = {{.*}}, i64 0, i64 0, ptr null }

// RUN: not mgb-translate --mgb-to-object --host=aarch64 %s 2>&1 | FileCheck %s --check-prefix=NO-GPU
// RUN: not mgb-translate --mgb-to-object --target=sm_90 --host=sm_90 %s 2>&1 | FileCheck %s --check-prefix=HOST
// NO-GPU: only a GPU has a host
// HOST: the host must be a CPU, but 'sm_90' is a GPU

// RUN: echo 'func.func @"f(); /* a"() { return }' > %t.mlir
// RUN: not mgb-translate --mgb-to-header %t.mlir 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not mgb-translate --mgb-to-object %t.mlir 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not mgb-translate --mgb-to-tensorrt --output-dir=%t.dir %t.mlir 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: :1:1: error: an exported name must have only letters, digits and underscores, but is "f(); /* a"

// RUN: echo | not mgb-translate --mgb-to-object 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: there is no public function to export

!t = tensor<?x3xf32>

func.func private @hidden(%x: !t, %factor: f32) -> !t {
  %0 = mgb.Elemwise mul %x, %factor : (!t, f32) -> !t
  return %0 : !t
}

func.func @scale(%x: !t, %factor: f32) -> !t {
  %0 = call @hidden(%x, %factor) : (!t, f32) -> !t
  return %0 : !t
}
