// RUN: mgb-run %s --function=tanh --input=1 --input=5 --check | FileCheck %s
// RUN: mgb-opt %s --emit-bytecode | mgb-run - --function=tanh --input=1 --input=5 --check \
// RUN:   | FileCheck %s

// The function has the name of one in the C library, and calls into SLEEF.
// CHECK:      check: passed, equal to the unfused affine path
// CHECK-NEXT: result 0: 5xf64, min 0.76159415595576{{.*}}, mean 0.761594
func.func @tanh(%x: f64, %n: index) -> tensor<?xf64> {
  %0 = mgb.Broadcast %x to [%n] : f64 -> tensor<?xf64>
  %1 = mgb.Elemwise tanh %0 : (tensor<?xf64>) -> tensor<?xf64>
  return %1 : tensor<?xf64>
}

// RUN: not mgb-run %s --function=outer_sum --fuse=false --input=4294967296 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HUGE
// HUGE: error: @outer_sum: the temporaries must have fewer than 2^62 bytes
func.func @outer_sum(%n: index) -> tensor<f32> {
  %one = mgb.sconst 1.0 : f32
  %0 = mgb.Broadcast %one to [%n, %n] : f32 -> tensor<?x?xf32>
  %1 = mgb.Reduce sum %0 axes [0, 1] {keepdim = false} : tensor<?x?xf32> -> tensor<f32>
  return %1 : tensor<f32>
}

// RUN: not mgb-run %s --function=unlinked 2>&1 | FileCheck %s --check-prefix=LINK
// LINK: error: cannot link: {{.*}} no_such_function
func.func private @no_such_function()
func.func @unlinked() {
  call @no_such_function() : () -> ()
  return
}

// RUN: not mgb-run %s --function=unlinked --target=aarch64 2>&1 | FileCheck %s --check-prefix=ARM
// ARM: error: cannot run code for aarch64
