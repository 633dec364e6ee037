// Layer norm over the rows of a matrix of any shape. See docs/export.md.

!matrix = tensor<?x?xf32>
!column = tensor<?x1xf32>
!row = tensor<?xf32>

func.func @layer_norm(%x: !matrix, %weight: !row, %bias: !row, %epsilon: f32)
    -> !matrix {
  %mean = mgb.Reduce mean %x axes [1] : !matrix -> !column
  %centered = mgb.Elemwise sub %x, %mean : (!matrix, !column) -> !matrix
  %squares = mgb.Elemwise square %centered : (!matrix) -> !matrix
  %variance = mgb.Reduce mean %squares axes [1] : !matrix -> !column
  %padded = mgb.Elemwise add %variance, %epsilon : (!column, f32) -> !column
  %scale = mgb.Elemwise rsqrt %padded : (!column) -> !column
  %normal = mgb.Elemwise mul %centered, %scale : (!matrix, !column) -> !matrix
  %result = mgb.Elemwise fuse_mul_add3 %normal, %weight, %bias
      : (!matrix, !row, !row) -> !matrix
  return %result : !matrix
}
