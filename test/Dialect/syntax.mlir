// Each op prints as it was written, and again after a trip through the generic
// form and through bytecode.

// RUN: mgb-opt %s | mgb-opt | FileCheck %s
// RUN: mgb-opt %s --mlir-print-op-generic | mgb-opt | FileCheck %s
// RUN: mgb-opt %s --emit-bytecode | mgb-opt | FileCheck %s

// CHECK-LABEL: @constants(
func.func @constants() {
  // CHECK-NEXT: mgb.sconst 5.000000e-01 : f16
  %0 = mgb.sconst 5.000000e-01 : f16
  // CHECK-NEXT: mgb.sconst -0.000000e+00 : bf16
  %1 = mgb.sconst -0.000000e+00 : bf16
  // CHECK-NEXT: mgb.sconst 0x7FC00000 : f32
  %2 = mgb.sconst 0x7FC00000 : f32
  // CHECK-NEXT: mgb.sconst 0xFFF0000000000000 : f64
  %3 = mgb.sconst 0xFFF0000000000000 : f64
  // CHECK-NEXT: mgb.sconst true
  %4 = mgb.sconst true
  // CHECK-NEXT: mgb.sconst -128 : i8
  %5 = mgb.sconst -128 : i8
  // CHECK-NEXT: mgb.sconst -32768 : i16
  %6 = mgb.sconst -32768 : i16
  // CHECK-NEXT: mgb.sconst -2147483648 : i32
  %7 = mgb.sconst -2147483648 : i32
  // CHECK-NEXT: mgb.sconst -9223372036854775808 : i64
  %8 = mgb.sconst -9223372036854775808 : i64
  // CHECK-NEXT: mgb.sconst 255 : ui8
  %9 = mgb.sconst 255 : ui8
  // CHECK-NEXT: mgb.sconst 65535 : ui16
  %10 = mgb.sconst 65535 : ui16
  // CHECK-NEXT: mgb.sconst 4294967295 : ui32
  %11 = mgb.sconst 4294967295 : ui32
  // CHECK-NEXT: mgb.sconst 18446744073709551615 : ui64
  %12 = mgb.sconst 18446744073709551615 : ui64
  // CHECK-NEXT: mgb.sconst {name = "one"} 1 : i32
  %13 = mgb.sconst {name = "one"} 1 : i32
  return
}

// CHECK-LABEL: @elemwise(
func.func @elemwise(%x: tensor<8x?xf32>,
                    %row: tensor<?xf32>,
                    %column: tensor<8x1xf32>,
                    %mask: tensor<1xi1>,
                    %s: f32) {
  // CHECK-NEXT: mgb.Elemwise exp %arg0 : (tensor<8x?xf32>) -> tensor<8x?xf32>
  %0 = mgb.Elemwise exp %x : (tensor<8x?xf32>) -> tensor<8x?xf32>
  // CHECK-NEXT: mgb.Elemwise add %arg1, %arg2 : (tensor<?xf32>, tensor<8x1xf32>) -> tensor<8x?xf32>
  %1 = mgb.Elemwise add %row, %column : (tensor<?xf32>, tensor<8x1xf32>) -> tensor<8x?xf32>
  // CHECK-NEXT: mgb.Elemwise select %arg3, %arg4, %arg0 : (tensor<1xi1>, f32, tensor<8x?xf32>) -> tensor<8x?xf32>
  %2 = mgb.Elemwise select %mask, %s, %x : (tensor<1xi1>, f32, tensor<8x?xf32>) -> tensor<8x?xf32>
  // CHECK-NEXT: mgb.Elemwise fuse_mul_add4 %arg4, %arg4, %arg4, %arg4 : (f32, f32, f32, f32) -> f32
  %3 = mgb.Elemwise fuse_mul_add4 %s, %s, %s, %s : (f32, f32, f32, f32) -> f32
  // CHECK-NEXT: mgb.Elemwise lt %arg0, %arg4 : (tensor<8x?xf32>, f32) -> tensor<8x?xi1>
  %4 = mgb.Elemwise lt %x, %s : (tensor<8x?xf32>, f32) -> tensor<8x?xi1>
  // CHECK-NEXT: mgb.Elemwise lt %arg0, %arg4 : (tensor<8x?xf32>, f32) -> tensor<8x?xf32>
  %5 = mgb.Elemwise lt %x, %s : (tensor<8x?xf32>, f32) -> tensor<8x?xf32>
  // CHECK-NEXT: mgb.Elemwise abs %arg4 {name = "size"} : (f32) -> tensor<f32>
  %6 = mgb.Elemwise abs %s {name = "size"} : (f32) -> tensor<f32>
  return
}

// CHECK-LABEL: @stated_and_hidden_extents(
func.func @stated_and_hidden_extents(%x: tensor<8x?xf32>) {
  // CHECK-NEXT: mgb.Elemwise abs %arg0 : (tensor<8x?xf32>) -> tensor<?x5xf32>
  %0 = mgb.Elemwise abs %x : (tensor<8x?xf32>) -> tensor<?x5xf32>
  return
}

// CHECK-LABEL: @element_types(
func.func @element_types(%x: tensor<?xui64>) {
  // CHECK-NEXT: mgb.TypeCvt %arg0 : tensor<?xui64> -> tensor<?xf16>
  %0 = mgb.TypeCvt %x : tensor<?xui64> -> tensor<?xf16>
  // CHECK-NEXT: mgb.TypeCvt %0 : tensor<?xf16> -> tensor<?xbf16>
  %1 = mgb.TypeCvt %0 : tensor<?xf16> -> tensor<?xbf16>
  // CHECK-NEXT: mgb.TypeCvt %1 : tensor<?xbf16> -> tensor<?xf32>
  %2 = mgb.TypeCvt %1 : tensor<?xbf16> -> tensor<?xf32>
  // CHECK-NEXT: mgb.TypeCvt %2 : tensor<?xf32> -> tensor<?xf64>
  %3 = mgb.TypeCvt %2 : tensor<?xf32> -> tensor<?xf64>
  // CHECK-NEXT: mgb.TypeCvt %3 : tensor<?xf64> -> tensor<?xi1>
  %4 = mgb.TypeCvt %3 : tensor<?xf64> -> tensor<?xi1>
  // CHECK-NEXT: mgb.TypeCvt %4 : tensor<?xi1> -> tensor<?xi8>
  %5 = mgb.TypeCvt %4 : tensor<?xi1> -> tensor<?xi8>
  // CHECK-NEXT: mgb.TypeCvt %5 : tensor<?xi8> -> tensor<?xi16>
  %6 = mgb.TypeCvt %5 : tensor<?xi8> -> tensor<?xi16>
  // CHECK-NEXT: mgb.TypeCvt %6 : tensor<?xi16> -> tensor<?xi32>
  %7 = mgb.TypeCvt %6 : tensor<?xi16> -> tensor<?xi32>
  // CHECK-NEXT: mgb.TypeCvt %7 : tensor<?xi32> -> tensor<?xi64>
  %8 = mgb.TypeCvt %7 : tensor<?xi32> -> tensor<?xi64>
  // CHECK-NEXT: mgb.TypeCvt %8 : tensor<?xi64> -> tensor<?xui8>
  %9 = mgb.TypeCvt %8 : tensor<?xi64> -> tensor<?xui8>
  // CHECK-NEXT: mgb.TypeCvt %9 : tensor<?xui8> -> tensor<?xui16>
  %10 = mgb.TypeCvt %9 : tensor<?xui8> -> tensor<?xui16>
  // CHECK-NEXT: mgb.TypeCvt %10 : tensor<?xui16> -> tensor<?xui32>
  %11 = mgb.TypeCvt %10 : tensor<?xui16> -> tensor<?xui32>
  // CHECK-NEXT: mgb.TypeCvt %11 : tensor<?xui32> -> tensor<?xui64>
  %12 = mgb.TypeCvt %11 : tensor<?xui32> -> tensor<?xui64>
  return
}

// CHECK-LABEL: @stated_signedness(
func.func @stated_signedness(%x: i8, %flag: i1) {
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 0 : i32, idtype = si8} : i8 -> f32
  %0 = mgb.TypeCvt %x {dtype = 0 : i32, idtype = si8} : i8 -> f32
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 1 : i32, idtype = ui8} : i8 -> i8
  %1 = mgb.TypeCvt %x {dtype = 1 : i32, idtype = ui8} : i8 -> i8
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 1 : i32, idtype = si8} : i8 -> ui8
  %2 = mgb.TypeCvt %x {dtype = 1 : i32, idtype = si8} : i8 -> ui8
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 2 : i32, idtype = ui8} : i8 -> i8
  %3 = mgb.TypeCvt %x {dtype = 2 : i32, idtype = ui8} : i8 -> i8
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 3 : i32, idtype = si8} : i8 -> i16
  %4 = mgb.TypeCvt %x {dtype = 3 : i32, idtype = si8} : i8 -> i16
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 4 : i32, idtype = ui8} : i8 -> i32
  %5 = mgb.TypeCvt %x {dtype = 4 : i32, idtype = ui8} : i8 -> i32
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 9 : i32, idtype = si8} : i8 -> f16
  %6 = mgb.TypeCvt %x {dtype = 9 : i32, idtype = si8} : i8 -> f16
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 11 : i32, idtype = ui8} : i8 -> bf16
  %7 = mgb.TypeCvt %x {dtype = 11 : i32, idtype = ui8} : i8 -> bf16
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 12 : i32, idtype = si8} : i8 -> i1
  %8 = mgb.TypeCvt %x {dtype = 12 : i32, idtype = si8} : i8 -> i1
  // CHECK-NEXT: mgb.TypeCvt %arg0 {dtype = 13 : i32, idtype = ui8} : i8 -> i16
  %9 = mgb.TypeCvt %x {dtype = 13 : i32, idtype = ui8} : i8 -> i16
  // CHECK-NEXT: mgb.TypeCvt %arg1 {idtype = ui1} : i1 -> f32
  %10 = mgb.TypeCvt %flag {idtype = ui1} : i1 -> f32
  return
}

// CHECK-LABEL: @reduce(
func.func @reduce(%x: tensor<2x?x4xf32>,
                  %flags: tensor<3xi1>,
                  %empty: tensor<0xui8>) {
  // CHECK-NEXT: mgb.Reduce sum %arg0 axes [1] : tensor<2x?x4xf32> -> tensor<2x1x4xf32>
  %0 = mgb.Reduce sum %x axes [1] : tensor<2x?x4xf32> -> tensor<2x1x4xf32>
  // CHECK-NEXT: mgb.Reduce sum_sqr %arg0 axes [0, 2] {keepdim = false} : tensor<2x?x4xf32> -> tensor<?xf32>
  %1 = mgb.Reduce sum_sqr %x axes [0, 2] {keepdim = false} : tensor<2x?x4xf32> -> tensor<?xf32>
  // CHECK-NEXT: mgb.Reduce mean %arg0 axes [0, 1, 2] {keepdim = false} : tensor<2x?x4xf32> -> tensor<f32>
  %2 = mgb.Reduce mean %x axes [0, 1, 2] {keepdim = false} : tensor<2x?x4xf32> -> tensor<f32>
  // CHECK-NEXT: mgb.Reduce min %arg0 axes [] : tensor<2x?x4xf32> -> tensor<2x?x4xf32>
  %3 = mgb.Reduce min %x axes [] : tensor<2x?x4xf32> -> tensor<2x?x4xf32>
  // CHECK-NEXT: mgb.Reduce argmin %arg0 axes [1, 2] : tensor<2x?x4xf32> -> tensor<2x1x1xi64>
  %4 = mgb.Reduce argmin %x axes [1, 2] : tensor<2x?x4xf32> -> tensor<2x1x1xi64>
  // CHECK-NEXT: mgb.Reduce max %arg1 axes [0] : tensor<3xi1> -> tensor<1xi1>
  %5 = mgb.Reduce max %flags axes [0] : tensor<3xi1> -> tensor<1xi1>
  // CHECK-NEXT: mgb.Reduce argmax %arg1 axes [0] : tensor<3xi1> -> tensor<1xi64>
  %6 = mgb.Reduce argmax %flags axes [0] : tensor<3xi1> -> tensor<1xi64>
  // CHECK-NEXT: mgb.Reduce product %arg2 axes [0] : tensor<0xui8> -> tensor<1xui8>
  %7 = mgb.Reduce product %empty axes [0] : tensor<0xui8> -> tensor<1xui8>
  return
}

// CHECK-LABEL: @views(
func.func @views(%x: tensor<1x?x6xi16>, %s: i16, %n: index) {
  // CHECK-NEXT: mgb.Dimshuffle %arg0 [2, -1, 1] : tensor<1x?x6xi16> -> tensor<6x1x?xi16>
  %0 = mgb.Dimshuffle %x [2, -1, 1] : tensor<1x?x6xi16> -> tensor<6x1x?xi16>
  // CHECK-NEXT: mgb.Dimshuffle %arg1 [] : i16 -> tensor<i16>
  %1 = mgb.Dimshuffle %s [] : i16 -> tensor<i16>
  // CHECK-NEXT: mgb.Broadcast %arg0 to [2, 3, %arg2, 6] : tensor<1x?x6xi16> -> tensor<2x3x?x6xi16>
  %2 = mgb.Broadcast %x to [2, 3, %n, 6] : tensor<1x?x6xi16> -> tensor<2x3x?x6xi16>
  // CHECK-NEXT: mgb.Broadcast %arg1 to [0] : i16 -> tensor<0xi16>
  %3 = mgb.Broadcast %s to [0] : i16 -> tensor<0xi16>
  // CHECK-NEXT: mgb.Reshape %arg0 to [%arg2, 3] : tensor<1x?x6xi16> -> tensor<?x3xi16>
  %4 = mgb.Reshape %x to [%n, 3] : tensor<1x?x6xi16> -> tensor<?x3xi16>
  // CHECK-NEXT: mgb.Reshape %arg1 to [1, 1] : i16 -> tensor<1x1xi16>
  %5 = mgb.Reshape %s to [1, 1] : i16 -> tensor<1x1xi16>
  // CHECK-NEXT: mgb.Subtensor %arg0[0, %arg2, 5] [1, %arg2, 3] [1, %arg2, -2] : tensor<1x?x6xi16> -> tensor<1x?x3xi16>
  %6 = mgb.Subtensor %x[0, %n, 5] [1, %n, 3] [1, %n, -2] : tensor<1x?x6xi16> -> tensor<1x?x3xi16>
  // CHECK-NEXT: mgb.Subtensor %arg0[0, 0, 6] [1, 2, 0] [1, 1, 1] : tensor<1x?x6xi16> -> tensor<1x2x0xi16>
  %7 = mgb.Subtensor %x[0, 0, 6] [1, 2, 0] [1, 1, 1] : tensor<1x?x6xi16> -> tensor<1x2x0xi16>
  // CHECK-NEXT: mgb.Concat %arg0, %arg0 axis 2 : (tensor<1x?x6xi16>, tensor<1x?x6xi16>) -> tensor<1x?x12xi16>
  %8 = mgb.Concat %x, %x axis 2 : (tensor<1x?x6xi16>, tensor<1x?x6xi16>) -> tensor<1x?x12xi16>
  return
}

// CHECK-LABEL: @buffers(
func.func @buffers(%x: memref<4x?xf32>,
                   %strided: memref<4x?xf32, strided<[?, -1], offset: ?>>,
                   %s: f32,
                   %n: index) {
  // CHECK-NEXT: mgb.Elemwise mul %arg1, %arg2 : (memref<4x?xf32, strided<[?, -1], offset: ?>>, f32) -> memref<4x?xf32>
  %0 = mgb.Elemwise mul %strided, %s : (memref<4x?xf32, strided<[?, -1], offset: ?>>, f32) -> memref<4x?xf32>
  // CHECK-NEXT: mgb.TypeCvt %arg0 : memref<4x?xf32> -> memref<4x?xi1>
  %1 = mgb.TypeCvt %x : memref<4x?xf32> -> memref<4x?xi1>
  // CHECK-NEXT: mgb.Reduce max %arg0 axes [1] : memref<4x?xf32> -> memref<4x1xf32>
  %2 = mgb.Reduce max %x axes [1] : memref<4x?xf32> -> memref<4x1xf32>
  // CHECK-NEXT: mgb.Dimshuffle %arg0 [1, 0] : memref<4x?xf32> -> memref<?x4xf32>
  %3 = mgb.Dimshuffle %x [1, 0] : memref<4x?xf32> -> memref<?x4xf32>
  // CHECK-NEXT: mgb.Broadcast %arg0 to [2, 4, %arg3] : memref<4x?xf32> -> memref<2x4x?xf32>
  %4 = mgb.Broadcast %x to [2, 4, %n] : memref<4x?xf32> -> memref<2x4x?xf32>
  // CHECK-NEXT: mgb.Reshape %arg0 to [%arg3] : memref<4x?xf32> -> tensor<?xf32>
  %5 = mgb.Reshape %x to [%n] : memref<4x?xf32> -> tensor<?xf32>
  // CHECK-NEXT: mgb.Subtensor %arg0[1, 0] [2, %arg3] [2, 1] : memref<4x?xf32> -> memref<2x?xf32>
  %6 = mgb.Subtensor %x[1, 0] [2, %n] [2, 1] : memref<4x?xf32> -> memref<2x?xf32>
  // CHECK-NEXT: mgb.Concat %arg0, %0 axis 0 : (memref<4x?xf32>, memref<4x?xf32>) -> memref<8x?xf32>
  %7 = mgb.Concat %x, %0 axis 0 : (memref<4x?xf32>, memref<4x?xf32>) -> memref<8x?xf32>
  // CHECK-NEXT: mgb.assign %2, %arg1 : memref<4x1xf32>, memref<4x?xf32, strided<[?, -1], offset: ?>>
  mgb.assign %2, %strided : memref<4x1xf32>, memref<4x?xf32, strided<[?, -1], offset: ?>>
  // CHECK-NEXT: mgb.assign %5, %arg0 : tensor<?xf32>, memref<4x?xf32>
  mgb.assign %5, %x : tensor<?xf32>, memref<4x?xf32>
  // CHECK-NEXT: mgb.assign %arg2, %arg0 : f32, memref<4x?xf32>
  mgb.assign %s, %x : f32, memref<4x?xf32>
  // CHECK-NEXT: mgb.return
  mgb.return
}

// CHECK-LABEL: @updates_and_lookups(
func.func @updates_and_lookups(%x: tensor<4x?xf32>, %y: f32, %n: index) {
  // CHECK: mgb.SetSubtensor %arg0[3, %arg2] [2, %arg2] [-2, 1] to %arg1 : (tensor<4x?xf32>, f32) -> tensor<4x?xf32>
  %0 = mgb.SetSubtensor %x[3, %n] [2, %n] [-2, 1] to %y
      : (tensor<4x?xf32>, f32) -> tensor<4x?xf32>
  // CHECK: %[[I:.*]] = mgb.Iota [%arg2, 1] axis 0 : tensor<?x1xui8>
  %1 = mgb.Iota [%n, 1] axis 0 : tensor<?x1xui8>
  // CHECK: mgb.Gather %arg0[%[[I]], %[[I]]] axes [0, 1] : (tensor<4x?xf32>, tensor<?x1xui8>, tensor<?x1xui8>) -> tensor<?x1xf32>
  %2 = mgb.Gather %x[%1, %1] axes [0, 1]
      : (tensor<4x?xf32>, tensor<?x1xui8>, tensor<?x1xui8>) -> tensor<?x1xf32>
  return
}
