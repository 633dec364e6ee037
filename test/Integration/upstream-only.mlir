// The vector lowering needs neither mgb's dialect nor its runtime.

// RUN: mgb-opt %s --mgb-fuse --mgb-convert-to-vector --mgb-drop-target -o %t.mlir
// RUN: FileCheck %s --input-file=%t.mlir --check-prefix=VECTOR
// VECTOR: vector.load
// VECTOR: scf.parallel

// DEFINE: %{llvm} = --expand-strided-metadata --lower-affine \
// DEFINE:   --convert-vector-to-llvm --convert-scf-to-cf --convert-to-llvm \
// DEFINE:   --reconcile-unrealized-casts

// RUN: mlir-opt %t.mlir %{llvm} \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%runner_utils | FileCheck %s

// RUN: mlir-opt %t.mlir --convert-scf-to-openmp %{llvm} \
// RUN:   | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=OPENMP
// OPENMP: call {{.*}} @__kmpc_fork_call

func.func @softmax(%x: tensor<?x?xui8>) -> tensor<?x?xf32> {
  %0 = mgb.TypeCvt %x : tensor<?x?xui8> -> tensor<?x?xf32>
  %max = mgb.Reduce max %0 axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %1 = mgb.Elemwise sub %0, %max : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  %2 = mgb.Elemwise exp %1 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %sum = mgb.Reduce sum %2 axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %3 = mgb.Elemwise true_div %2, %sum : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

// 4096 times scipy.special.softmax([201, 202, 203])
// CHECK: [368.7{{.*}}, 1002.4{{.*}}, 2724.8{{.*}}]
func.func @main() {
  %rows = arith.constant 4096 : index
  %row = arith.constant dense<[201, 202, 203]> : tensor<3xui8>
  %x = mgb.Broadcast %row to [%rows, 3] : tensor<3xui8> -> tensor<?x?xui8>
  %y = call @softmax(%x) : (tensor<?x?xui8>) -> tensor<?x?xf32>
  %sums = mgb.Reduce sum %y axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  %unranked = tensor.cast %sums : tensor<1x?xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}
