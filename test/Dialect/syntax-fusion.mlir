// RUN: mgb-opt %s | mgb-opt --mlir-print-local-scope | FileCheck %s
// RUN: mgb-opt %s --mlir-print-op-generic | mgb-opt --mlir-print-local-scope | FileCheck %s
// RUN: mgb-opt %s --emit-bytecode | mgb-opt --mlir-print-local-scope | FileCheck %s

#all = affine_map<(d0, d1) -> (d0, d1)>
#per_row = affine_map<(d0, d1) -> (d0, 0)>

// CHECK-LABEL: @on_tensors(
// CHECK-NEXT: %0:2 = mgb.fusion ins(%arg0 : tensor<8x?xf32>) outs(%arg0, %arg1 : tensor<8x?xf32>, tensor<8x1xf32>)
// CHECK-SAME:   maps [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, 0)>] row_dims [1] {
// CHECK-NEXT: ^bb0(%arg2: tensor<8x?xf32>):
// CHECK-NEXT:   %1 = mgb.Reduce sum %arg2
// CHECK-NEXT:   mgb.yield %arg2, %1 : tensor<8x?xf32>, tensor<8x1xf32>
// CHECK-NEXT: } -> tensor<8x?xf32>, tensor<8x1xf32>
func.func @on_tensors(%x: tensor<8x?xf32>, %sums: tensor<8x1xf32>) {
  %0:2 = mgb.fusion ins(%x : tensor<8x?xf32>)
      outs(%x, %sums : tensor<8x?xf32>, tensor<8x1xf32>)
      maps [#all, #per_row] row_dims [1] {
  ^bb0(%in: tensor<8x?xf32>):
    %sum = mgb.Reduce sum %in axes [1] : tensor<8x?xf32> -> tensor<8x1xf32>
    mgb.yield %in, %sum : tensor<8x?xf32>, tensor<8x1xf32>
  } -> tensor<8x?xf32>, tensor<8x1xf32>
  return
}

// CHECK-LABEL: @on_buffers(
// CHECK-NEXT: mgb.fusion ins(%arg0, %arg1 : memref<4xui8>, index) outs(%arg2 : memref<?x4xui8>)
// CHECK-SAME:   schedules [#mgb.schedule<loop, loops = {{\[\[}}0], [1]], lanes = 4>] attributes {name = "repeat"} {
// CHECK-NEXT: ^bb0(%arg3: tensor<4xui8>, %arg4: index):
// CHECK:      }{{$}}
func.func @on_buffers(%x: memref<4xui8>, %n: index, %out: memref<?x4xui8>) {
  mgb.fusion ins(%x, %n : memref<4xui8>, index) outs(%out : memref<?x4xui8>)
      maps [#all] schedules [#mgb.schedule<loop, loops = [[0], [1]], lanes = 4>]
      attributes {name = "repeat"} {
  ^bb0(%in: tensor<4xui8>, %rows: index):
    %0 = mgb.Broadcast %in to [%rows, 4] : tensor<4xui8> -> tensor<?x4xui8>
    mgb.yield %0 : tensor<?x4xui8>
  }
  return
}

// CHECK-LABEL: @no_inputs(
// CHECK-NEXT: mgb.fusion outs(%arg0 : memref<i1>) maps [affine_map<() -> ()>] {
// CHECK-NEXT:   %0 = mgb.sconst true
// CHECK-NEXT:   mgb.yield %0 : i1
func.func @no_inputs(%out: memref<i1>) {
  mgb.fusion outs(%out : memref<i1>) maps [affine_map<() -> ()>] {
    %0 = mgb.sconst true
    mgb.yield %0 : i1
  }
  return
}

// CHECK-LABEL: module @schedule
// CHECK-SAME: #mgb.schedule<row, loops = {{\[\[}}0, 1], [2]], lanes = 16, unroll = 4, task_size = 4096, serial_size = 16384, staged = [2], prefetch = true, max_row = 8192>
module @schedule attributes {test.schedule = #mgb.schedule<row,
    max_row = 8192, prefetch = true, staged = [2], serial_size = 16384,
    task_size = 4096, unroll = 4, lanes = 16, loops = [[0, 1], [2]]>} {}

// CHECK-LABEL: module @target
// CHECK-SAME: mgb.target = #mgb.target<triple = "aarch64-unknown-linux-gnu", cpu = "generic", features = "+neon", vector_bits = 128, cache_bytes = 262144>
module @target attributes {mgb.target = #mgb.target<
    triple = "aarch64-unknown-linux-gnu", cpu = "generic", features = "+neon",
    vector_bits = 128, cache_bytes = 262144>} {}
