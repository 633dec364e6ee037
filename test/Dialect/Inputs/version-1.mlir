// What version-1.mlirbc holds: every op and attribute of version 1.

module attributes {mgb.target = #mgb.target<
    triple = "x86_64-unknown-linux-gnu", cpu = "x86-64-v3",
    features = "+avx2,+fma", vector_bits = 256, cache_bytes = 262144>} {
  func.func @operators(%x: memref<4x?xi8>, %n: index, %out: memref<?xf32>) {
    %half = mgb.sconst 0.5 : f32
    %0 = mgb.TypeCvt %x {idtype = ui8, dtype = 0 : i32}
        : memref<4x?xi8> -> tensor<4x?xf32>
    %1 = mgb.Elemwise hypot %0, %half {name = "length"}
        : (tensor<4x?xf32>, f32) -> tensor<4x?xf32>
    %2 = mgb.Dimshuffle %1 [1, -1, 0] : tensor<4x?xf32> -> tensor<?x1x4xf32>
    %3 = mgb.Broadcast %2 to [%n, 2, 4] : tensor<?x1x4xf32> -> tensor<?x2x4xf32>
    %4 = mgb.Reshape %3 to [%n, 8] : tensor<?x2x4xf32> -> tensor<?x8xf32>
    %5 = mgb.Subtensor %4[0, 7] [%n, 3] [1, -2]
        : tensor<?x8xf32> -> tensor<?x3xf32>
    %6 = mgb.Concat %4, %5 axis 1
        : (tensor<?x8xf32>, tensor<?x3xf32>) -> tensor<?x11xf32>
    %7 = mgb.Reduce mean %6 axes [1] {keepdim = false}
        : tensor<?x11xf32> -> tensor<?xf32>
    mgb.assign %7, %out : tensor<?xf32>, memref<?xf32>
    mgb.return
  }

  func.func @fusion(%x: memref<8x?xf32>, %out: memref<8x1xf32>) {
    mgb.fusion ins(%x : memref<8x?xf32>) outs(%out : memref<8x1xf32>)
        maps [affine_map<(i, j) -> (i, 0)>] row_dims [1]
        schedules [#mgb.schedule<row, loops = [[0], [1]], lanes = 8>] {
    ^bb0(%in: tensor<8x?xf32>):
      %0 = mgb.Reduce max %in axes [1] : tensor<8x?xf32> -> tensor<8x1xf32>
      mgb.yield %0 : tensor<8x1xf32>
    }
    return
  }
}
