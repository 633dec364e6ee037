// gelu(layer_norm(x + residual) * weight + bias), over rows of 1024.
//
// The two reductions and everything around them become one kernel.
//
//   mgb-run examples/add_layer_norm_gelu.mlir --check --benchmark

!matrix = tensor<1024x1024xf32>
!column = tensor<1024x1xf32>
!row = tensor<1024xf32>

func.func @add_layer_norm_gelu(%x: !matrix, %residual: !matrix, %weight: !row,
                               %bias: !row) -> !matrix {
  %sum = mgb.Elemwise add %x, %residual : (!matrix, !matrix) -> !matrix

  %mean = mgb.Reduce mean %sum axes [1] : !matrix -> !column
  %centered = mgb.Elemwise sub %sum, %mean : (!matrix, !column) -> !matrix
  %squares = mgb.Elemwise square %centered : (!matrix) -> !matrix
  %variance = mgb.Reduce mean %squares axes [1] : !matrix -> !column

  %epsilon = mgb.sconst 1.0e-05 : f32
  %padded = mgb.Elemwise add %variance, %epsilon : (!column, f32) -> !column
  %scale = mgb.Elemwise rsqrt %padded : (!column) -> !column
  %normal = mgb.Elemwise mul %centered, %scale : (!matrix, !column) -> !matrix

  %affine = mgb.Elemwise fuse_mul_add3 %normal, %weight, %bias
      : (!matrix, !row, !row) -> !matrix
  %result = mgb.Elemwise gelu %affine : (!matrix) -> !matrix
  return %result : !matrix
}
