
func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func private @print(%x: !v) {
  %0 = tensor.cast %x : !v to tensor<*xf32>
  call @printMemrefF32(%0) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %true = arith.constant true
  %false = arith.constant false
  %four = arith.constant dense<[1.0, -2.0, 3.0, 0.0]> : tensor<4xf32>
  %x, %half = call @views(%four) : (tensor<4xf32>) -> (!v, tensor<2xf32>)

  %m = mgb.Reshape %x to [%c2, %c2] : !v -> !m
  %dense = call @dense(%m, %m, %m) : (!m, !m, !m) -> !m
  %flat = mgb.Reshape %dense to [4] : !m -> !v
  call @print(%flat) : (!v) -> ()

  %doubled = call @double(%x, %c2) : (!v, index) -> !v
  call @print(%doubled) : (!v) -> ()
  %mirrored = call @mirror(%x, %c2) : (!v, index) -> !v
  call @print(%mirrored) : (!v) -> ()
  %negated = call @choose(%mirrored, %true) : (!v, i1) -> !v
  %same = call @choose(%negated, %false) : (!v, i1) -> !v
  call @print(%same) : (!v) -> ()
  %grown = call @grow(%x, %c9) : (!v, index) -> tensor<1xf32>
  %both = mgb.Concat %grown, %half axis 0 : (tensor<1xf32>, tensor<2xf32>) -> !v
  call @print(%both) : (!v) -> ()
  return
}
