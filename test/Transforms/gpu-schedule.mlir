// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize --mgb-set-target="gpu target=sm_90" \
// RUN:   --mgb-choose-gpu-schedules | FileCheck %s
// RUN: mgb-opt %s --mgb-fuse --mgb-bufferize --mgb-set-target="gpu target=gfx942" \
// RUN:   --mgb-choose-gpu-schedules | FileCheck %s --check-prefix=WAVE64

// Wide accesses where the pointers allow, and a last schedule for all else.
// CHECK-LABEL: func @flat
// CHECK: <loop, x = {{\[}}[0, 1]], y = [], threads = 256, team = 256, lanes = 8, unroll = 2, aligned = true, narrow = true>
// CHECK-SAME: <loop, x = {{\[}}[0, 1]], y = [], threads = 256, team = 256, unroll = 4>]
func.func @flat(%x: tensor<?x?xf16>) -> tensor<?x?xf16> {
  %0 = mgb.Elemwise negate %x : (tensor<?x?xf16>) -> tensor<?x?xf16>
  return %0 : tensor<?x?xf16>
}

// Rows of an odd length start at every alignment.
// CHECK-LABEL: func @odd_rows
// CHECK: schedules [#mgb.gpu_schedule<loop, x = {{\[}}[0], [1]], y = [], threads = 256, team = 256>]
func.func @odd_rows(%x: tensor<8x1001xf32>, %b: tensor<1001xf32>) -> tensor<8x1001xf32> {
  %0 = mgb.Elemwise add %x, %b : (tensor<8x1001xf32>, tensor<1001xf32>) -> tensor<8x1001xf32>
  return %0 : tensor<8x1001xf32>
}

// CHECK-LABEL: func @transpose
// CHECK: <transpose, x = {{\[}}[1]], y = {{\[}}[0]], threads = 128, team = 16, lanes = 4, unroll = 2, aligned = true>
func.func @transpose(%x: tensor<512x256xf32>) -> tensor<256x512xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<512x256xf32> -> tensor<256x512xf32>
  return %0 : tensor<256x512xf32>
}

// A known row gets the team and the unrolling that cover it exactly.
// CHECK-LABEL: func @known_row
// CHECK: <row, x = {{\[}}[1]], y = {{\[}}[0]], threads = 128, team = 64, lanes = 4, unroll = 3, aligned = true>
// CHECK-SAME: <row, x = {{\[}}[1]], y = {{\[}}[0]], threads = 128, team = 64, lanes = 4, unroll = 3>]
func.func @known_row(%x: tensor<?x768xf32>) -> tensor<?x768xf32> {
  %0 = mgb.Reduce max %x axes [1] : tensor<?x768xf32> -> tensor<?x1xf32>
  %1 = mgb.Elemwise sub %x, %0 : (tensor<?x768xf32>, tensor<?x1xf32>) -> tensor<?x768xf32>
  return %1 : tensor<?x768xf32>
}

// Buckets: within a warp, within a block, split over blocks, and a loop.
// CHECK-LABEL: func @any_row
// CHECK: team = 32, lanes = 4, aligned = true, narrow = true, max_row = 128>
// CHECK-SAME: team = 1024, lanes = 4, unroll = 4, aligned = true, narrow = true, max_row = 16384>
// CHECK-SAME: aligned = true, min_row = 65536, blocks = 1024>
// CHECK-SAME: team = 512, lanes = 4, unroll = 4>]
// WAVE64-LABEL: func @any_row
// WAVE64: team = 64, lanes = 4, aligned = true, narrow = true, max_row = 256>
func.func @any_row(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = mgb.Reduce max %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %1 = mgb.Elemwise sub %x, %0 : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: func @columns
// CHECK: <column, x = {{\[}}[0]], y = {{\[}}[1]], threads = 256, team = 32, lanes = 4, unroll = 8, aligned = true, min_row = 2048, blocks = 1024>
func.func @columns(%x: tensor<65536x256xf32>) -> tensor<1x256xf32> {
  %0 = mgb.Reduce sum %x axes [0] : tensor<65536x256xf32> -> tensor<1x256xf32>
  return %0 : tensor<1x256xf32>
}
