// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-fuse --mgb-schedule | FileCheck %s
// RUN: mgb-opt %s --mgb-set-target=target=aarch64 --mgb-fuse --mgb-schedule | FileCheck %s --check-prefix=NEON

!cube = tensor<?x?x?xf32>
!m = tensor<512x1024xf32>
!dm = tensor<?x?xf32>
!dcol = tensor<?x1xf32>

// CHECK-LABEL: @dense_axes_merge
// CHECK: <loop, loops = {{\[}}[0, 1, 2]], lanes = 16, unroll = 4, task_size = {{[0-9]+}}, serial_size = {{[0-9]+}}, stream_size = {{[0-9]+}}>
// NEON-LABEL: @dense_axes_merge
// NEON: lanes = 4,
func.func @dense_axes_merge(%x: !cube, %y: !cube) -> !cube {
  %0 = mgb.Elemwise mul %x, %y : (!cube, !cube) -> !cube
  return %0 : !cube
}

// CHECK-LABEL: @broadcast_axis_stays_apart
// CHECK: <loop, loops = {{\[}}[0, 1], [2]],
func.func @broadcast_axis_stays_apart(%x: !cube, %bias: tensor<?xf32>) -> !cube {
  %0 = mgb.Elemwise add %x, %bias : (!cube, tensor<?xf32>) -> !cube
  return %0 : !cube
}

// CHECK-LABEL: @small_and_narrow
// CHECK: <loop, loops = {{\[}}[0]], lanes = 64>]
func.func @small_and_narrow(%x: tensor<100xi8>) -> tensor<100xi8> {
  %0 = mgb.Elemwise not %x : (tensor<100xi8>) -> tensor<100xi8>
  return %0 : tensor<100xi8>
}

!fortran = memref<512x1024xf32, strided<[1, 512]>>

// CHECK-LABEL: @follows_the_layout
// CHECK: <loop, loops = {{\[}}[1, 0]],
func.func @follows_the_layout(%x: !fortran) {
  %0 = mgb.Elemwise exp %x : (!fortran) -> memref<512x1024xf32>
  mgb.assign %0, %x : memref<512x1024xf32>, !fortran
  mgb.return
}

// CHECK-LABEL: @column_sums
// CHECK: <column, loops = {{\[}}[0], [1]], lanes = 16, unroll = 4, tile = 512, block = 4, {{.*}}batch_size
func.func @column_sums(%x: !m) -> tensor<1x1024xf32> {
  %0 = mgb.Reduce sum %x axes [0] : !m -> tensor<1x1024xf32>
  return %0 : tensor<1x1024xf32>
}

// CHECK-LABEL: @short_rows_go_across
// CHECK: <column, {{.*}}copies = 3, tile = {{[0-9]+}}, block = 4,
func.func @short_rows_go_across(%x: tensor<?x3xf32>) -> !dcol {
  %0 = mgb.Reduce sum %x axes [1] : tensor<?x3xf32> -> !dcol
  return %0 : !dcol
}

// CHECK-LABEL: @transposes_in_tiles
// CHECK: <tile, loops = {{\[}}[0], [1]], {{.*}}tile = 128, block = 128,
func.func @transposes_in_tiles(%x: !m) -> tensor<1024x512xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : !m -> tensor<1024x512xf32>
  return %0 : tensor<1024x512xf32>
}

// CHECK-LABEL: @channels_run_within_a_step
// CHECK: <channel, loops = {{\[}}[1], [0]], {{.*}}copies = 3,
func.func @channels_run_within_a_step(%x: tensor<?x3xf32>) -> tensor<3x?xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  return %0 : tensor<3x?xf32>
}

// With the images within a step, the scale would be computed once for all eight.
// But 40 runs of memory would be open.
// CHECK-LABEL: @a_stencil_takes_one_image_at_a_time
// CHECK: schedule<loop, loops = {{\[}}[0], [1], [2]]
!part = tensor<8x1024x64xf32>
!batch = tensor<8x1027x64xf32>
func.func @a_stencil_takes_one_image_at_a_time(%x: !batch, %v: tensor<64xf32>) -> !part {
  %a = mgb.Subtensor %x[0, 0, 0] [8, 1024, 64] [1, 1, 1] : !batch -> !part
  %b = mgb.Subtensor %x[0, 1, 0] [8, 1024, 64] [1, 1, 1] : !batch -> !part
  %c = mgb.Subtensor %x[0, 2, 0] [8, 1024, 64] [1, 1, 1] : !batch -> !part
  %d = mgb.Subtensor %x[0, 3, 0] [8, 1024, 64] [1, 1, 1] : !batch -> !part
  %one = mgb.sconst 1.0 : f32
  %scale = mgb.Elemwise true_div %one, %v : (f32, tensor<64xf32>) -> tensor<64xf32>
  %0 = mgb.Elemwise add %a, %b : (!part, !part) -> !part
  %1 = mgb.Elemwise add %c, %d : (!part, !part) -> !part
  %2 = mgb.Elemwise add %0, %1 : (!part, !part) -> !part
  %3 = mgb.Elemwise mul %2, %scale : (!part, tensor<64xf32>) -> !part
  return %3 : !part
}

// CHECK-LABEL: @a_lone_row_is_always_split
// CHECK: [#mgb.schedule<row, {{[^>]*}}batch_size{{[^>]*}}>]
func.func @a_lone_row_is_always_split(%x: tensor<?xf32>) -> tensor<1xf32> {
  %0 = mgb.Reduce sum %x axes [0] : tensor<?xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @stages_costly_rows_that_fit
// CHECK: [#mgb.schedule<column, {{.*}} block = 16, {{.*}}max_row = 16>,
// CHECK-SAME: #mgb.schedule<row, {{.*}} staged = [0], {{.*}}max_row = 16384>,
// CHECK-SAME: #mgb.schedule<row, {{.*}}batch_size
// CHECK-NOT: staged
// CHECK-SAME: >]
func.func @stages_costly_rows_that_fit(%x: !dm) -> !dm {
  %e = mgb.Elemwise exp %x : (!dm) -> !dm
  %sum = mgb.Reduce sum %e axes [1] : !dm -> !dcol
  %0 = mgb.Elemwise true_div %e, %sum : (!dm, !dcol) -> !dm
  return %0 : !dm
}

// CHECK-LABEL: @stages_a_row_for_each_access
// CHECK: staged = [2], {{.*}}max_row = 8192>,
func.func @stages_a_row_for_each_access(%x: tensor<?x2x?xf32>, %rows: index, %n: index) -> tensor<?x1x?xf32> {
  %0 = mgb.Elemwise mul %x, %x : (tensor<?x2x?xf32>, tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
  %1 = mgb.Elemwise sub %0, %x : (tensor<?x2x?xf32>, tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
  %e = mgb.Elemwise true_div %1, %x : (tensor<?x2x?xf32>, tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
  %a = mgb.Subtensor %e[0, 0, 0] [%rows, 1, %n] [1, 1, 1] : tensor<?x2x?xf32> -> tensor<?x1x?xf32>
  %b = mgb.Subtensor %e[0, 1, 0] [%rows, 1, %n] [1, 1, 1] : tensor<?x2x?xf32> -> tensor<?x1x?xf32>
  %sum = mgb.Reduce sum %a axes [2] : tensor<?x1x?xf32> -> tensor<?x1x1xf32>
  %2 = mgb.Elemwise fuse_mul_add3 %a, %sum, %b
      : (tensor<?x1x?xf32>, tensor<?x1x1xf32>, tensor<?x1x?xf32>) -> tensor<?x1x?xf32>
  return %2 : tensor<?x1x?xf32>
}
