// Softmax over the rows of a matrix of any shape.
//
//   mgb-run examples/softmax.mlir --input=logits.npy --output=probabilities.npy

!matrix = tensor<?x?xf32>
!column = tensor<?x1xf32>

func.func @softmax(%x: !matrix) -> !matrix {
  %max = mgb.Reduce max %x axes [1] : !matrix -> !column
  %shifted = mgb.Elemwise sub %x, %max : (!matrix, !column) -> !matrix
  %exp = mgb.Elemwise exp %shifted : (!matrix) -> !matrix
  %sum = mgb.Reduce sum %exp axes [1] : !matrix -> !column
  %result = mgb.Elemwise true_div %exp, %sum : (!matrix, !column) -> !matrix
  return %result : !matrix
}
