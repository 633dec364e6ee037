// Stored IR depends on these numbers.

// RUN: mgb-opt %s --mlir-print-op-generic | FileCheck %s

func.func @numbers(%x: tensor<4xf32>) {
  // CHECK: mode = 0 : i32
  %0 = mgb.Reduce sum %x axes [0] : tensor<4xf32> -> tensor<1xf32>
  // CHECK: mode = 1 : i32
  %1 = mgb.Reduce sum_sqr %x axes [0] : tensor<4xf32> -> tensor<1xf32>
  // CHECK: mode = 2 : i32
  %2 = mgb.Reduce product %x axes [0] : tensor<4xf32> -> tensor<1xf32>
  // CHECK: mode = 3 : i32
  %3 = mgb.Reduce min %x axes [0] : tensor<4xf32> -> tensor<1xf32>
  // CHECK: mode = 4 : i32
  %4 = mgb.Reduce max %x axes [0] : tensor<4xf32> -> tensor<1xf32>
  // CHECK: mode = 5 : i32
  %5 = mgb.Reduce mean %x axes [0] : tensor<4xf32> -> tensor<1xf32>
  // CHECK: mode = 1000 : i32
  %6 = mgb.Reduce argmin %x axes [0] : tensor<4xf32> -> tensor<1xi64>
  // CHECK: mode = 1001 : i32
  %7 = mgb.Reduce argmax %x axes [0] : tensor<4xf32> -> tensor<1xi64>
  return
}
