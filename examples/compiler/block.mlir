// A matrix product, then a gate and a norm that mgb makes into one kernel.
//
//   nn-opt block.mlir --nn-to-mgb --mgb-fuse

!rows = tensor<2x3xf32>

func.func @block(%x: !rows, %weights: tensor<3x3xf32>) -> !rows {
  %zeros = arith.constant dense<0.0> : !rows
  %gate = linalg.matmul ins(%x, %weights : !rows, tensor<3x3xf32>)
      outs(%zeros : !rows) -> !rows
  %gated = nn.swiglu %gate, %x : !rows
  %result = nn.rms_norm %gated {epsilon = 1.0e-5 : f32} : !rows
  return %result : !rows
}

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [-1.0, 0.5, 2.0]]> : !rows
  %weights = arith.constant
      dense<[[0.5, -1.0, 0.0], [1.0, 0.25, 0.5], [0.0, 1.0, -0.25]]> : tensor<3x3xf32>
  %result = call @block(%x, %weights) : (!rows, tensor<3x3xf32>) -> !rows
  %unranked = tensor.cast %result : !rows to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}
