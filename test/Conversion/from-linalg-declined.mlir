// Each op stays exactly as it was, and a remark says why.
// RUN: mgb-opt %s -o %t
// RUN: mgb-opt %s --mgb-convert-from-linalg --remarks-filter=mgb-convert --verify-diagnostics | diff %t -

// RUN: mgb-opt %s --mgb-convert-from-linalg=assume-nonempty | FileCheck %s

!m = tensor<4x4xf32>
!v = tensor<4xf32>
#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>
#each = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

// The fill and the slice feed no operator, so they stay too.
func.func @contractions(%x: tensor<8x4xf32>, %y: !m, %out: !m) -> !m {
  %zero = arith.constant 0.0 : f32
  %0 = linalg.fill ins(%zero : f32) outs(%out : !m) -> !m
  %1 = tensor.extract_slice %x[0, 0] [4, 4] [1, 1] : tensor<8x4xf32> to !m
  // expected-remark @below {{'linalg.matmul' is a contraction or a convolution}}
  %2 = linalg.matmul ins(%1, %y : !m, !m) outs(%0 : !m) -> !m
  // expected-remark @below {{'linalg.generic' is a contraction or a convolution}}
  %3 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%2, %y : !m, !m) outs(%0 : !m) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %4 = arith.mulf %a, %b : f32
    %5 = arith.addf %sum, %4 : f32
    linalg.yield %5 : f32
  } -> !m
  return %3 : !m
}

// CHECK-LABEL: @maybe_empty
// CHECK-NOT:   linalg.
// CHECK:       return
func.func @maybe_empty(%x: tensor<4x?xf32>, %out: !v) -> (!v, tensor<4x?xf32>) {
  // expected-remark @below {{min or max over a `?` extent, which may be 0}}
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<4x?xf32>) outs(%out : !v) dimensions = [1]
  // expected-remark @below {{min or max over a `?` extent, which may be 0}}
  %1 = linalg.softmax dimension(1) ins(%x : tensor<4x?xf32>) outs(%x : tensor<4x?xf32>) -> tensor<4x?xf32>
  return %0, %1 : !v, tensor<4x?xf32>
}

func.func @reductions(%x: !m, %none: tensor<4x0xf32>, %out: !v) {
  // expected-remark @below {{requires at least one element on axis 1}}
  %0 = linalg.reduce { arith.maximumf } ins(%none : tensor<4x0xf32>) outs(%out : !v) dimensions = [1]
  // expected-remark @below {{reduces with 'arith.subf', which mgb cannot}}
  %1 = linalg.reduce { arith.subf } ins(%x : !m) outs(%out : !v) dimensions = [1]
  // expected-remark @below {{does not reduce by one binary op for each output}}
  %2 = linalg.reduce ins(%x : !m) outs(%out : !v) dimensions = [1] (%a: f32, %running: f32) {
    %3 = arith.mulf %running, %a : f32
    %4 = arith.addf %3, %a : f32
    linalg.yield %4 : f32
  }
  return
}

func.func @indexing(%x: !m, %v: !v, %positions: tensor<4xi32>) {
  // expected-remark @below {{reads a tensor in a way that no slice or transposition gives}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]} ins(%x : !m) outs(%v : !v) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> !v
  // expected-remark @below {{writes an element more than once}}
  %1 = linalg.generic {indexing_maps = [#ij, #i], iterator_types = ["parallel", "parallel"]}
      ins(%x : !m) outs(%v : !v) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> !v
  // expected-remark @below {{indexes an output by more than its parallel loops}}
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0, i)>],
                       iterator_types = ["parallel"]} ins(%v : !v) outs(%x : !m) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> !m
  // expected-remark @below {{computes an index that is not affine in its loops}}
  %3 = linalg.generic #each ins(%positions : tensor<4xi32>) outs(%v : !v) {
  ^bb0(%position: i32, %old: f32):
    %i = arith.index_cast %position : i32 to index
    %a = tensor.extract %v[%i] : !v
    linalg.yield %a : f32
  } -> !v
  // expected-remark @below {{uses an index as a value}}
  %4 = linalg.generic #each ins(%v : !v) outs(%positions : tensor<4xi32>) {
  ^bb0(%a: f32, %old: i32):
    %i = linalg.index 0 : index
    %position = arith.index_cast %i : index to i32
    linalg.yield %position : i32
  } -> tensor<4xi32>
  return
}

func.func @elements(%v: !v, %bits: tensor<4xi1>, %wide: tensor<4xi32>) {
  // expected-remark @below {{needs 'math.fma', which mgb lacks}}
  %0 = math.fma %v, %v, %v : !v
  // expected-remark @below {{takes an i1 as signed}}
  %1 = arith.extsi %bits : tensor<4xi1> to tensor<4xi32>
  // expected-remark @below {{takes an i1 as signed}}
  %2 = arith.cmpi slt, %bits, %bits : tensor<4xi1>
  // expected-remark @below {{mode 'add' takes float or integer elements}}
  %3 = arith.addi %bits, %bits : tensor<4xi1>
  // expected-remark @below {{truncates a float to i1}}
  %4 = arith.fptoui %v : !v to tensor<4xi1>
  // expected-remark @below {{rounds a wide integer to bf16 once, and mgb twice}}
  %5 = arith.sitofp %wide : tensor<4xi32> to tensor<4xbf16>
  // expected-remark @below {{does not round to nearest even}}
  %6 = arith.truncf %v toward_zero : !v to tensor<4xf16>
  // expected-remark @below {{computes with f80, which mgb lacks}}
  %7 = linalg.generic #each ins(%v : !v) outs(%v : !v) {
  ^bb0(%a: f32, %old: f32):
    %8 = arith.extf %a : f32 to f80
    %9 = arith.truncf %8 : f80 to f32
    linalg.yield %9 : f32
  } -> !v
  // expected-remark @below {{needs 'cf.assert', which mgb lacks}}
  %10 = linalg.generic #each ins(%bits : tensor<4xi1>) outs(%bits : tensor<4xi1>) {
  ^bb0(%bit: i1, %old: i1):
    cf.assert %bit, "must be set"
    linalg.yield %bit : i1
  } -> tensor<4xi1>
  return
}

func.func @types(%buffer: memref<4xf32>, %nibbles: tensor<4xi4>, %any: tensor<*xf32>) {
  // expected-remark @below {{works on memref<4xf32>, which is not a ranked tensor}}
  linalg.exp ins(%buffer : memref<4xf32>) outs(%buffer : memref<4xf32>)
  // expected-remark @below {{works on tensor<4xi4>}}
  %0 = arith.addi %nibbles, %nibbles : tensor<4xi4>
  // expected-remark @below {{works on tensor<*xf32>}}
  %1 = math.exp %any : tensor<*xf32>
  return
}

func.func @uneven_steps(%out: tensor<3xf32>, %t: tensor<8xf32>, %s: index) {
  // expected-remark @below {{reads a tensor in a way that no slice or transposition gives}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%out : tensor<3xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %square = arith.muli %i, %i : index
    %x = tensor.extract %t[%square] : tensor<8xf32>
    linalg.yield %x : f32
  } -> tensor<3xf32>
  // expected-remark @below {{reads a tensor with a step that may be 0}}
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%out : tensor<3xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %scaled = arith.muli %i, %s : index
    %x = tensor.extract %t[%scaled] : tensor<8xf32>
    linalg.yield %x : f32
  } -> tensor<3xf32>
  return
}

func.func @moving_slice(%t: tensor<8xf32>, %offset: index) -> tensor<3xf32> {
  // expected-remark @below {{has an offset or a step that is not static}}
  %0 = tensor.extract_slice %t[%offset] [3] [1] : tensor<8xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}
