// mgb beside linalg, in loops and branches, and across calls. Every number is a
// small integer, so the results are exact.

!m = tensor<?x?xf32>
!v = tensor<?xf32>

func.func private @relu(%x: !m) -> !m {
  %0 = mgb.Elemwise relu %x : (!m) -> !m
  return %0 : !m
}

// relu(-x @ w + sum) - sum
func.func @dense(%x: !m, %w: !m, %sum: !m) -> !m {
  %negated = mgb.Elemwise negate %x : (!m) -> !m
  %product = linalg.matmul ins(%negated, %w : !m, !m) outs(%sum : !m) -> !m
  %positive = call @relu(%product) : (!m) -> !m
  %0 = mgb.Elemwise sub %positive, %sum : (!m, !m) -> !m
  return %0 : !m
}

// Each step can overwrite the last.
func.func @double(%x: !v, %count: index) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %count step %c1 iter_args(%y = %x) -> !v {
    %next = mgb.Elemwise add %y, %y : (!v, !v) -> !v
    scf.yield %next : !v
  }
  return %0 : !v
}

// Each step reads what it would overwrite, so it needs a new buffer.
func.func @mirror(%x: !v, %count: index) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %count step %c1 iter_args(%y = %x) -> !v {
    %size = tensor.dim %y, %c0 : !v
    %last = arith.subi %size, %c1 : index
    %reversed = mgb.Subtensor %y[%last] [%size] [-1] : !v -> !v
    %next = mgb.Elemwise fuse_mul_add3 %y, %y, %reversed : (!v, !v, !v) -> !v
    scf.yield %next : !v
  }
  return %0 : !v
}

// The total of x, or of x + y. Only the latter requires equal extents.
func.func @maybe_add(%x: !v, %y: !v, %skip: i1) -> tensor<1xf32> {
  %0 = scf.if %skip -> !v {
    scf.yield %x : !v
  } else {
    %sum = mgb.Elemwise add %x, %y : (!v, !v) -> !v
    scf.yield %sum : !v
  }
  %1 = mgb.Reduce sum %0 axes [0] : !v -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// One branch gives a new tensor, and the other an argument.
func.func @choose(%x: !v, %negate: i1) -> !v {
  %0 = scf.if %negate -> !v {
    %negated = mgb.Elemwise negate %x : (!v) -> !v
    scf.yield %negated : !v
  } else {
    scf.yield %x : !v
  }
  return %0 : !v
}

// The carried tensor grows until it has `size` elements or more.
func.func @grow(%x: !v, %size: index) -> tensor<1xf32> {
  %c0 = arith.constant 0 : index
  %long = scf.while (%y = %x) : (!v) -> !v {
    %extent = tensor.dim %y, %c0 : !v
    %short = arith.cmpi slt, %extent, %size : index
    scf.condition(%short) %y : !v
  } do {
  ^bb0(%y: !v):
    %next = mgb.Concat %y, %x axis 0 : (!v, !v) -> !v
    scf.yield %next : !v
  }
  %0 = mgb.Reduce sum %long axes [0] : !v -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// Neither result has memory of its own.
func.func @views(%x: tensor<4xf32>) -> (!v, tensor<2xf32>) {
  %0 = tensor.cast %x : tensor<4xf32> to !v
  %1 = tensor.extract_slice %x[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %0, %1 : !v, tensor<2xf32>
}
