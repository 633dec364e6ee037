!all = tensor<1x13x100xf32>
!column = tensor<1x13x1xf32>
!one = tensor<1x1x1xf32>
!shift = tensor<1xi8>

func.func @block(%in: tensor<1x13x24xf32>, %weights: tensor<1x24x100xf32>,
                 %bias: tensor<1x1x100xf32>) -> !all {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : !shift}> : () -> !shift
  %half = "tosa.const"() <{values = dense<0.5> : !one}> : () -> !one
  %one = "tosa.const"() <{values = dense<1.0> : !one}> : () -> !one
  %scale = "tosa.const"() <{values = dense<0.70710678> : !one}> : () -> !one

  %product = tosa.matmul %in, %weights, %zero, %zero
      : (tensor<1x13x24xf32>, tensor<1x24x100xf32>, tensor<1xf32>, tensor<1xf32>) -> !all
  %x = tosa.add %product, %bias : (!all, tensor<1x1x100xf32>) -> !all

  %0 = tosa.mul %x, %scale, %shift : (!all, !one, !shift) -> !all
  %1 = tosa.erf %0 : (!all) -> !all
  %2 = tosa.add %1, %one : (!all, !one) -> !all
  %3 = tosa.mul %x, %half, %shift : (!all, !one, !shift) -> !all
  %gelu = tosa.mul %3, %2, %shift : (!all, !all, !shift) -> !all

  %max = tosa.reduce_max %gelu {axis = 2 : i32} : (!all) -> !column
  %4 = tosa.sub %gelu, %max : (!all, !column) -> !all
  %exp = tosa.exp %4 : (!all) -> !all
  %sum = tosa.reduce_sum %exp {axis = 2 : i32} : (!all) -> !column
  %5 = tosa.reciprocal %sum : (!column) -> !column
  %softmax = tosa.mul %exp, %5, %shift : (!all, !column, !shift) -> !all
  return %softmax : !all
}
