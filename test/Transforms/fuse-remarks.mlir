// RUN: mgb-opt %s --mgb-fuse --remarks-filter=mgb-fuse --verify-diagnostics | FileCheck %s

!m = tensor<64x32xf32>
!row = tensor<32xf32>
!col = tensor<64x1xf32>

// CHECK-LABEL: @costly_under_a_broadcast
// CHECK-COUNT-2: mgb.fusion
func.func @costly_under_a_broadcast(%x: !m, %b: !row) -> !m {
  // expected-remark @below {{costly work would be repeated under a broadcast}}
  %0 = mgb.Elemwise tanh %b : (!row) -> !row
  %1 = mgb.Elemwise add %x, %0 : (!m, !row) -> !m
  return %1 : !m
}

// CHECK-LABEL: @rows_and_columns
// CHECK-COUNT-2: mgb.fusion
func.func @rows_and_columns(%x: !m, %y: !m) -> !m {
  // expected-remark @below {{the kernel reduces along other axes}}
  %0 = mgb.Reduce sum %x axes [0] {keepdim = false} : !m -> !row
  %1 = mgb.Reduce sum %y axes [1] : !m -> !col
  %2 = mgb.Elemwise add %0, %1 : (!row, !col) -> !m
  return %2 : !m
}

// CHECK-LABEL: @other_row_length
// CHECK-COUNT-2: mgb.fusion
func.func @other_row_length(%x: tensor<64x5xf32>, %y: !m) -> !m {
  // expected-remark @below {{the reduced axes are not those along which the result is broadcast}}
  %0 = mgb.Reduce sum %x axes [1] : tensor<64x5xf32> -> !col
  %1 = mgb.Elemwise add %0, %y : (!col, !m) -> !m
  return %1 : !m
}

// CHECK-LABEL: @part_of_an_output
// CHECK-COUNT-2: mgb.fusion
func.func @part_of_an_output(%x: !row) -> (!row, tensor<8xf32>) {
  // expected-remark @below {{needed elsewhere, and the kernel does not visit each of its elements once}}
  %0 = mgb.Elemwise exp %x : (!row) -> !row
  %1 = mgb.Subtensor %0[0] [8] [1] : !row -> tensor<8xf32>
  return %0, %1 : !row, tensor<8xf32>
}

// CHECK-LABEL: @around_another_dialect
// CHECK: mgb.fusion
// CHECK: math.absf
// CHECK: mgb.fusion
func.func @around_another_dialect(%x: !row) -> !row {
  // expected-remark @below {{the result is needed before the kernel runs}}
  %0 = mgb.Elemwise exp %x : (!row) -> !row
  %1 = math.absf %0 : !row
  %2 = mgb.Elemwise add %0, %1 : (!row, !row) -> !row
  return %2 : !row
}

// CHECK-LABEL: @never_past_a_write
// CHECK: mgb.fusion
// CHECK: memref.store
// CHECK: mgb.fusion
func.func @never_past_a_write(%x: memref<4xf32>, %y: memref<4xf32>, %v: f32, %i: index) {
  // expected-remark @below {{an op in between writes memory}}
  %0 = mgb.Elemwise exp %x : (memref<4xf32>) -> memref<4xf32>
  memref.store %v, %x[%i] : memref<4xf32>
  %1 = mgb.Elemwise negate %0 : (memref<4xf32>) -> memref<4xf32>
  mgb.assign %1, %y : memref<4xf32>, memref<4xf32>
  mgb.return
}

// CHECK-LABEL: @siblings_along_different_axes
// CHECK-COUNT-2: mgb.fusion
func.func @siblings_along_different_axes(%x: !m) -> (!row, !col) {
  %0 = mgb.Reduce sum %x axes [0] {keepdim = false} : !m -> !row
  // expected-remark @below {{they reduce along different axes}}
  %1 = mgb.Reduce sum %x axes [1] : !m -> !col
  return %0, %1 : !row, !col
}

// CHECK-LABEL: @wide_concat
// CHECK-COUNT-2: mgb.fusion
func.func @wide_concat(%x: !row) -> tensor<288xf32> {
  // expected-remark @below {{a concat of this many operands is copied piece by piece}}
  %0 = mgb.Concat %x, %x, %x, %x, %x, %x, %x, %x, %x axis 0
      : (!row, !row, !row, !row, !row, !row, !row, !row, !row) -> tensor<288xf32>
  %1 = mgb.Elemwise exp %0 : (tensor<288xf32>) -> tensor<288xf32>
  return %1 : tensor<288xf32>
}
