// The square of each element's distance from the largest in its row.
// docs/tutorial.md takes it through each stage.

func.func @gap(%x: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %max = mgb.Reduce max %x axes [1] : tensor<?x64xf32> -> tensor<?x1xf32>
  %gap = mgb.Elemwise sub %x, %max
      : (tensor<?x64xf32>, tensor<?x1xf32>) -> tensor<?x64xf32>
  %y = mgb.Elemwise square %gap : (tensor<?x64xf32>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}
