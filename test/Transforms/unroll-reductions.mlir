// RUN: mgb-opt %s --mgb-unroll-reductions | FileCheck %s

// CHECK-LABEL: @nearest
// CHECK: %[[N:.*]] = tensor.dim
// CHECK: mgb.Subtensor %arg0[0, 0, 0] [%[[N]], 10, 1]
// CHECK: mgb.Subtensor %arg0[0, 0, 1]
// CHECK-NEXT: mgb.Elemwise add
// CHECK-NEXT: mgb.Dimshuffle %{{.*}} [0, 1]
// CHECK-NEXT: mgb.Reduce argmin
func.func @nearest(%x: tensor<?x10x2xf32>) -> tensor<?x1xi64> {
  %0 = mgb.Reduce sum %x axes [2] {keepdim = false} : tensor<?x10x2xf32> -> tensor<?x10xf32>
  %1 = mgb.Reduce argmin %0 axes [1] : tensor<?x10xf32> -> tensor<?x1xi64>
  return %1 : tensor<?x1xi64>
}

// CHECK-LABEL: @one_row_serves_both
// CHECK-NOT: mgb.Subtensor
func.func @one_row_serves_both(%x: tensor<9x3xf32>) -> tensor<9x1xf32> {
  %0 = mgb.Reduce max %x axes [1] : tensor<9x3xf32> -> tensor<9x1xf32>
  %1 = mgb.Elemwise sub %x, %0 : (tensor<9x3xf32>, tensor<9x1xf32>) -> tensor<9x3xf32>
  %2 = mgb.Reduce sum %1 axes [1] : tensor<9x3xf32> -> tensor<9x1xf32>
  return %2 : tensor<9x1xf32>
}

// CHECK-LABEL: @halves_round_once
// CHECK-NOT: mgb.Subtensor
func.func @halves_round_once(%x: tensor<9x3xf16>) -> tensor<1x1xf16> {
  %0 = mgb.Reduce sum %x axes [1] : tensor<9x3xf16> -> tensor<9x1xf16>
  %1 = mgb.Reduce max %0 axes [0] : tensor<9x1xf16> -> tensor<1x1xf16>
  return %1 : tensor<1x1xf16>
}

// CHECK-LABEL: @states_an_extent
// CHECK: mgb.Reduce sum %arg0 axes [1] : tensor<?x3xf32> -> tensor<4x1xf32>
func.func @states_an_extent(%x: tensor<?x3xf32>) -> (tensor<4x1xf32>, tensor<1x1xf32>) {
  %0 = mgb.Reduce sum %x axes [1] : tensor<?x3xf32> -> tensor<4x1xf32>
  %1 = mgb.Reduce max %0 axes [0] : tensor<4x1xf32> -> tensor<1x1xf32>
  return %0, %1 : tensor<4x1xf32>, tensor<1x1xf32>
}

// CHECK-LABEL: @hides_an_extent
// CHECK: mgb.Reduce sum %arg0 axes [1] : tensor<4x3xf32> -> tensor<?x1xf32>
func.func @hides_an_extent(%x: tensor<4x3xf32>) -> (tensor<?x1xf32>, tensor<1x1xf32>) {
  %0 = mgb.Reduce sum %x axes [1] : tensor<4x3xf32> -> tensor<?x1xf32>
  %1 = mgb.Reduce max %0 axes [0] : tensor<?x1xf32> -> tensor<1x1xf32>
  return %0, %1 : tensor<?x1xf32>, tensor<1x1xf32>
}
