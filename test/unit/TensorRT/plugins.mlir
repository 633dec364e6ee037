// The plugins of the tests here. None needs a maths library.

func.func private @scale_shift(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>, %scale: f32,
                               %offsets: tensor<?xf32>) -> tensor<?x?xf32> {
  %sum = mgb.Elemwise add %x, %y : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = mgb.Elemwise fuse_mul_add3 %sum, %scale, %offsets
      : (tensor<?x?xf32>, f32, tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @scale_shift_f32(
    %x: tensor<?x?xf32>,
    %scale: f32 {mgb.attribute = "scale", mgb.default = 2.0 : f32},
    %y: tensor<?x?xf32>,
    %offsets: tensor<?xf32> {mgb.attribute = "offsets"})
    -> tensor<?x?xf32> attributes {mgb.plugin = "ScaleShift"} {
  %0 = call @scale_shift(%x, %y, %scale, %offsets)
      : (tensor<?x?xf32>, tensor<?x?xf32>, f32, tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @scale_shift_mixed(
    %x: tensor<?x?xf16>,
    %scale: f32 {mgb.attribute = "scale", mgb.default = 2.0 : f32},
    %y: tensor<?x?xf32>,
    %offsets: tensor<?xf32> {mgb.attribute = "offsets"})
    -> tensor<?x?xf16> attributes {mgb.plugin = "ScaleShift"} {
  %wide = mgb.TypeCvt %x : tensor<?x?xf16> -> tensor<?x?xf32>
  %0 = call @scale_shift(%wide, %y, %scale, %offsets)
      : (tensor<?x?xf32>, tensor<?x?xf32>, f32, tensor<?xf32>) -> tensor<?x?xf32>
  %narrow = mgb.TypeCvt %0 : tensor<?x?xf32> -> tensor<?x?xf16>
  return %narrow : tensor<?x?xf16>
}

// Shapes: [copies, n], [2 n] and [n / 2].
func.func @Rearrange(%x: tensor<?xi32>, %copies: i16 {mgb.attribute = "copies"})
    -> (tensor<?x?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %rows = arith.index_cast %copies : i16 to index
  %half = arith.divui %n, %c2 : index
  %0 = mgb.Broadcast %x to [%rows, %n] : tensor<?xi32> -> tensor<?x?xi32>
  %1 = mgb.Concat %x, %x axis 0 : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %2 = mgb.Subtensor %x[0] [%half] [2] : tensor<?xi32> -> tensor<?xi32>
  return %0, %1, %2 : tensor<?x?xi32>, tensor<?xi32>, tensor<?xi32>
}

// Reductions along both axes need a temporary.
func.func @Center(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %rows = mgb.Reduce max %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %columns = mgb.Reduce max %x axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  %0 = mgb.Elemwise sub %x, %rows : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  %1 = mgb.Elemwise sub %0, %columns : (tensor<?x?xf32>, tensor<1x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// The temporary has a row for each row of y that x lacks.
func.func @Surplus(%x: tensor<?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %m = tensor.dim %y, %c0 : tensor<?x?xf32>
  %k = tensor.dim %y, %c1 : tensor<?x?xf32>
  %count = arith.subi %m, %n : index
  %rest = mgb.Subtensor %y[%n, 0] [%count, %k] [1, 1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %sums = mgb.Reduce sum %rest axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %row = mgb.Dimshuffle %sums [1, 0] : tensor<?x1xf32> -> tensor<1x?xf32>
  %0 = mgb.Elemwise sub %sums, %row : (tensor<?x1xf32>, tensor<1x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// Static shapes, and names that would be code if they were pasted.
func.func @odd(
    %x: tensor<3xi64>,
    %steps: tensor<3xi64> {mgb.attribute = "a\22, 0}; // b",
                           mgb.default = dense<[1, -2, 3]> : tensor<3xi64>})
    -> tensor<3xi64> attributes {mgb.plugin = "Odd \22; */ # ${x} \0A\5C"} {
  %0 = mgb.Elemwise add %x, %steps : (tensor<3xi64>, tensor<3xi64>) -> tensor<3xi64>
  return %0 : tensor<3xi64>
}
