// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-convert-to-vector | FileCheck %s

// CHECK-LABEL: @bools_are_bytes
// CHECK: scf.for {{.*}} -> (vector<128xi8>)
func.func @bools_are_bytes(%x: tensor<1024xi1>) -> tensor<1xi1> {
  %0 = mgb.Reduce max %x axes [0] : tensor<1024xi1> -> tensor<1xi1>
  return %0 : tensor<1xi1>
}

// CHECK-LABEL: @positions_that_fit_32_bits
// CHECK: scf.for {{.*}} -> (vector<32xf32>, vector<32xi32>)
func.func @positions_that_fit_32_bits(%x: tensor<2147483647xf32>) -> tensor<1xi64> {
  %0 = mgb.Reduce argmax %x axes [0] : tensor<2147483647xf32> -> tensor<1xi64>
  return %0 : tensor<1xi64>
}

// CHECK-LABEL: @positions_that_do_not
// CHECK: scf.for {{.*}} -> (vector<16xf32>, vector<16xi64>)
func.func @positions_that_do_not(%x: tensor<2147483649xf32>) -> tensor<1xi64> {
  %0 = mgb.Reduce argmax %x axes [0] : tensor<2147483649xf32> -> tensor<1xi64>
  return %0 : tensor<1xi64>
}
