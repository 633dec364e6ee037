// RUN: mgb-opt %s --mgb-convert-from-tosa --remarks-filter=mgb-convert --verify-diagnostics | FileCheck %s
// RUN: mgb-opt %s --mgb-convert-from-tosa=assume-no-stretch | FileCheck %s --check-prefix=ASSUMED

!all = tensor<?x8xf32>
!column = tensor<?x1xf32>
!i = tensor<4xi32>

// Both `?` come from %x, so neither can stretch.
// CHECK-LABEL: @known_equal
// CHECK-NEXT:  mgb.Reduce max %arg0 axes [1]
// CHECK-NEXT:  mgb.Elemwise sub
// CHECK-NEXT:  mgb.Elemwise add
// CHECK-NEXT:  return
func.func @known_equal(%x: !all, %bias: tensor<1x8xf32>) -> !all {
  %0 = tosa.reduce_max %x {axis = 1 : i32} : (!all) -> !column
  %1 = tosa.sub %x, %0 : (!all, !column) -> !all
  %2 = tosa.add %1, %bias : (!all, tensor<1x8xf32>) -> !all
  return %2 : !all
}

// CHECK-LABEL:   @may_stretch
// CHECK-NOT:     mgb.
// CHECK:         return
// ASSUMED-LABEL: @may_stretch
// ASSUMED-NEXT:  mgb.Elemwise add
// ASSUMED-NEXT:  mgb.Elemwise mul
func.func @may_stretch(%x: !all, %y: !all, %z: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{'tosa.add' may stretch a `?` extent at run time}}
  %0 = tosa.add %x, %y : (!all, !all) -> !all
  // expected-remark @below {{'tosa.mul' may stretch a `?` extent at run time}}
  %1 = tosa.mul %0, %z, %shift : (!all, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}

// CHECK-LABEL: @not_what_the_name_says
// CHECK-NEXT:  mgb.Elemwise fmax
// CHECK-NEXT:  mgb.Elemwise round_even
// CHECK-NEXT:  mgb.TypeCvt
func.func @not_what_the_name_says(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !i {
  %0 = tosa.maximum %x, %y {nan_mode = IGNORE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> !i
  return %1 : !i
}

// CHECK-LABEL: @declined
// CHECK-NOT:   mgb.
// CHECK:       return
func.func @declined(%x: !i, %f: tensor<4xf32>, %u: tensor<4xui8>) {
  %shift = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{has a shift or zero point that is not a constant 0}}
  %0 = tosa.mul %x, %x, %shift : (!i, !i, tensor<1xi8>) -> !i
  // expected-remark @below {{rounds, where mgb's shift floors}}
  %1 = tosa.arithmetic_right_shift %x, %x {round = true} : (!i, !i) -> !i
  // expected-remark @below {{'tosa.clz' has no mgb operator}}
  %2 = tosa.clz %x : (!i) -> !i
  // expected-remark @below {{ignores NaN, which wins mgb's argmax}}
  %3 = tosa.argmax %f {axis = 0 : i32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<i32>
  // expected-remark @below {{has unsigned elements}}
  %4 = tosa.cast %u : (tensor<4xui8>) -> !i
  return
}
