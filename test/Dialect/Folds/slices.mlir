// RUN: mgb-opt %s --canonicalize | FileCheck %s

!x = tensor<8xf32>
!y = tensor<3xf32>

// CHECK-LABEL: @read_what_was_written(
// CHECK:         %[[OTHER:.*]] = mgb.Subtensor
// CHECK-NEXT:    return %arg1, %[[OTHER]]
func.func @read_what_was_written(%x: !x, %y: !y) -> (!y, !y) {
  %0 = mgb.SetSubtensor %x[1] [3] [2] to %y : (!x, !y) -> !x
  %same = mgb.Subtensor %0[1] [3] [2] : !x -> !y
  %other = mgb.Subtensor %0[1] [3] [1] : !x -> !y
  return %same, %other : !y, !y
}

// CHECK-LABEL: @write_what_was_read(
// CHECK-NEXT:    return %arg0
func.func @write_what_was_read(%x: !x) -> !x {
  %0 = mgb.Subtensor %x[1] [3] [2] : !x -> !y
  %1 = mgb.SetSubtensor %x[1] [3] [2] to %0 : (!x, !y) -> !x
  return %1 : !x
}

// CHECK-LABEL: @write_twice(
// CHECK-NEXT:    %[[SET:.*]] = mgb.SetSubtensor %arg0[1] [3] [2] to %arg2
// CHECK-NEXT:    return %[[SET]]
func.func @write_twice(%x: !x, %y: !y, %z: !y) -> !x {
  %0 = mgb.SetSubtensor %x[1] [3] [2] to %y : (!x, !y) -> !x
  %1 = mgb.SetSubtensor %0[1] [3] [2] to %z : (!x, !y) -> !x
  return %1 : !x
}

// CHECK-LABEL: @write_everything(
// CHECK-NEXT:    %[[REVERSED:.*]] = mgb.SetSubtensor %arg0[7] [8] [-1]
// CHECK-NEXT:    return %arg1, %[[REVERSED]]
func.func @write_everything(%x: !x, %y: !x) -> (!x, !x) {
  %0 = mgb.SetSubtensor %x[0] [8] [1] to %y : (!x, !x) -> !x
  %1 = mgb.SetSubtensor %x[7] [8] [-1] to %y : (!x, !x) -> !x
  return %0, %1 : !x, !x
}
