// This file as editors on other systems save it.

// DEFINE: %{save} = %python -c "import sys; sys.stdout.reconfigure(encoding=sys.argv[1], \
// DEFINE:   newline=eval(sys.argv[2])); print(sys.stdin.buffer.read().decode())" < %s

// RUN: %{save} utf-8-sig "'\n'" | mgb-opt | FileCheck %s
// RUN: %{save} utf-8 "'\r\n'" | mgb-opt | FileCheck %s
// RUN: %{save} utf-8-sig "'\r\n'" | mgb-opt | FileCheck %s
// RUN: %{save} utf-16 "'\r\n'" > %t.mlir
// RUN: not mgb-opt %t.mlir 2>&1 | FileCheck %s --check-prefix=UTF16
// RUN: %{save} utf-16-le "'\n'" > %t.mlir
// RUN: not mgb-opt %t.mlir 2>&1 | FileCheck %s --check-prefix=UTF16

// UTF16: error: '{{.*}}.mlir' is UTF-16 text: save it as UTF-8

// CHECK: mgb.Elemwise square %arg0 {name = "x\C2\B2"}
func.func @square(%x: f32) -> f32 {
  %0 = mgb.Elemwise square %x {name = "x²"} : (f32) -> f32
  return %0 : f32
}
