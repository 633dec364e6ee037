// A layer of a network: OpenBLAS's matrix product between two fused kernels.
//
//   mgb-run examples/openblas.mlir --input=x.npy --input=w.npy --input=b.npy \
//       --output=y.npy

mgb.extern @matmul(tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    shapes [m, k, n] (m, k), (k, n) -> (m, n)
    implementations [#mgb.implementation<backend = "host", function = @sgemm>]

// gelu(center(x) @ w + b)
func.func @layer(%x: tensor<?x?xf32>, %w: tensor<?x?xf32>, %b: tensor<?xf32>)
    -> tensor<?x?xf32> {
  %mean = mgb.Reduce mean %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %centered = mgb.Elemwise sub %x, %mean
      : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  %product = mgb.call @matmul(%centered, %w)
      : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %biased = mgb.Elemwise add %product, %b
      : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %y = mgb.Elemwise gelu %biased : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Adapts the tensor convention to CBLAS's. Its status is 1 if an extent is too
// large for an int.
func.func private @sgemm(%a: memref<?x?xf32>, %b: memref<?x?xf32>,
                         %c: memref<?x?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %limit = arith.constant 2147483647 : index
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %terms = memref.dim %a, %c1 : memref<?x?xf32>
  %columns = memref.dim %b, %c1 : memref<?x?xf32>
  %outer = arith.maxui %rows, %columns : index
  %largest = arith.maxui %outer, %terms : index
  %tooLarge = arith.cmpi ugt, %largest, %limit : index
  scf.if %tooLarge {
  } else {
    %rowMajor = arith.constant 101 : i32
    %asIs = arith.constant 111 : i32
    %one = arith.constant 1 : i32
    %alpha = arith.constant 1.0 : f32
    %beta = arith.constant 0.0 : f32
    %m = arith.index_cast %rows : index to i32
    %k = arith.index_cast %terms : index to i32
    %n = arith.index_cast %columns : index to i32
    %lda = arith.maxsi %k, %one : i32
    %ldb = arith.maxsi %n, %one : i32
    %pa = memref.extract_aligned_pointer_as_index %a : memref<?x?xf32> -> index
    %pb = memref.extract_aligned_pointer_as_index %b : memref<?x?xf32> -> index
    %pc = memref.extract_aligned_pointer_as_index %c : memref<?x?xf32> -> index
    func.call @cblas_sgemm(%rowMajor, %asIs, %asIs, %m, %n, %k, %alpha,
                           %pa, %lda, %pb, %ldb, %beta, %pc, %ldb)
        : (i32, i32, i32, i32, i32, i32, f32,
           index, i32, index, i32, f32, index, i32) -> ()
  }
  %status = arith.extui %tooLarge : i1 to i32
  return %status : i32
}

func.func private @cblas_sgemm(i32, i32, i32, i32, i32, i32, f32,
                               index, i32, index, i32, f32, index, i32)
    attributes {mgb.library = "libopenblas.so.0"}
