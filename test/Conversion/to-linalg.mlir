// RUN: mgb-opt %s --mgb-convert-to-linalg --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not='= mgb.'
// RUN: mgb-opt %s --mgb-convert-to-linalg=widen-sums=false \
// RUN:   | FileCheck %s --check-prefix=NARROW --implicit-check-not=f64

// CHECK-LABEL: @checks_extents
// CHECK:       cf.assert {{.*}} requires equal extents on axis 1
// CHECK:       linalg.generic
// CHECK-SAME:    (d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (0, d1)>
// CHECK-SAME:    ins(%arg0, %arg1 :
// CHECK:         arith.addf
func.func @checks_extents(%x: tensor<4x?xf32>, %y: tensor<1x?xf32>) -> tensor<4x?xf32> {
  %0 = mgb.Elemwise add %x, %y : (tensor<4x?xf32>, tensor<1x?xf32>) -> tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}

// CHECK-LABEL: @unsigned(%arg0: tensor<4xui8>, %arg1: ui8) -> (tensor<4xui8>, ui8)
// CHECK:       %[[LIMIT:.*]] = builtin.unrealized_conversion_cast %arg1 : ui8 to i8
// CHECK:       linalg.generic
// CHECK:         %[[X:.*]] = builtin.unrealized_conversion_cast %in : ui8 to i8
// CHECK:         %[[LEAST:.*]] = arith.minui %[[X]], %[[LIMIT]]
// CHECK:         builtin.unrealized_conversion_cast %[[LEAST]] : i8 to ui8
// CHECK:       builtin.unrealized_conversion_cast %c-56_i8 : i8 to ui8
func.func @unsigned(%x: tensor<4xui8>, %limit: ui8) -> (tensor<4xui8>, ui8) {
  %0 = mgb.Elemwise min %x, %limit : (tensor<4xui8>, ui8) -> tensor<4xui8>
  %1 = mgb.sconst 200 : ui8
  return %0, %1 : tensor<4xui8>, ui8
}

// CHECK-LABEL: @short_sum
// CHECK:       %[[ZEROS:.*]] = linalg.fill {{.*}} -> tensor<4x1xf32>
// CHECK:       %[[SUM:.*]] = linalg.generic
// CHECK-SAME:    ["parallel", "reduction"]} ins(%arg0 : {{.*}}) outs(%[[ZEROS]] :
// CHECK:       return %[[SUM]]
func.func @short_sum(%x: tensor<4x32xf32>) -> tensor<4x1xf32> {
  %0 = mgb.Reduce sum %x axes [1] : tensor<4x32xf32> -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// CHECK-LABEL: @long_mean
// CHECK:       linalg.generic
// CHECK:         arith.extf %in : f32 to f64
// CHECK:         arith.addf {{.*}} : f64
// CHECK:       linalg.generic
// CHECK:         arith.divf {{.*}} : f64
// CHECK:         arith.truncf
// NARROW-LABEL: @long_mean
// NARROW:       arith.addf {{.*}} : f32
func.func @long_mean(%x: tensor<?xf32>) -> tensor<1xf32> {
  %0 = mgb.Reduce mean %x axes [0] : tensor<?xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @argmax
// CHECK:       %[[STATE:.*]]:2 = linalg.generic
// CHECK:         linalg.index 0
// CHECK:       return %[[STATE]]#1
func.func @argmax(%x: tensor<9xf32>) -> tensor<1xi64> {
  %0 = mgb.Reduce argmax %x axes [0] : tensor<9xf32> -> tensor<1xi64>
  return %0 : tensor<1xi64>
}

// CHECK-LABEL: @views
// CHECK:       tensor.collapse_shape %arg0 {{\[\[}}0, 1]]
// CHECK:       tensor.expand_shape {{.*}} output_shape [3, 8]
// CHECK:       tensor.extract_slice {{.*}}[1, 0] [2, 4] [1, 2]
// CHECK:       linalg.generic
// CHECK:       linalg.generic
// CHECK:         affine.apply affine_map<(d0) -> (-d0 + 3)>
// CHECK:         tensor.extract
// CHECK:       tensor.concat dim(0)
func.func @views(%x: tensor<4x6xf32>) -> tensor<4x4xf32> {
  %0 = mgb.Reshape %x to [3, 8] : tensor<4x6xf32> -> tensor<3x8xf32>
  %1 = mgb.Subtensor %0[1, 0] [2, 4] [1, 2] : tensor<3x8xf32> -> tensor<2x4xf32>
  %2 = mgb.Subtensor %1[0, 3] [2, 4] [1, -1] : tensor<2x4xf32> -> tensor<2x4xf32>
  %3 = mgb.Concat %1, %2 axis 0 : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<4x4xf32>
  return %3 : tensor<4x4xf32>
}

// CHECK-LABEL: @buffers
// CHECK:       bufferization.to_tensor %arg0
// CHECK:       linalg.generic
// CHECK:       bufferization.materialize_in_destination {{.*}} in writable %arg0
func.func @buffers(%x: memref<8xf32>) {
  %0 = mgb.Elemwise abs %x : (memref<8xf32>) -> memref<8xf32>
  mgb.assign %0, %x : memref<8xf32>, memref<8xf32>
  mgb.return
}
