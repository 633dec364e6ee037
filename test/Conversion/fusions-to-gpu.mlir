// RUN: mgb-opt %s --split-input-file --mgb-fuse --mgb-convert-to-gpu=target=sm_90 \
// RUN:   | mgb-opt --split-input-file | FileCheck %s --check-prefixes=CHECK,GRID
// RUN: mgb-opt %s --split-input-file --mgb-fuse --mgb-convert-to-gpu=target=spirv \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TWO

// A broadcast takes a multiplication and a shift, in 32 bits where the host has
// checked that. The last kernel takes any pointer and any size.
// CHECK-LABEL: gpu.func @bias_kernel0
// CHECK-NOT: arith.div
// CHECK: arith.mului_extended %{{.*}} : i32
// CHECK: vector.load %{{.*}} : memref<?xf32>, vector<4xf32>
// CHECK: scf.if
// CHECK: vector.store
// CHECK-LABEL: gpu.func @bias_kernel1
// CHECK-NOT: {{arith.div|vector}}
// CHECK: gpu.grid_dim
// CHECK: arith.mului_extended %{{.*}} : i64
// CHECK-LABEL: func.func @bias
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: scf.if
// CHECK: gpu.launch_func @mgb.kernels::@bias_kernel0
// CHECK: else
// CHECK: gpu.launch_func @mgb.kernels::@bias_kernel1
func.func @bias(%x: tensor<?x?xf32>, %b: tensor<?xf32>) -> tensor<?x?xf32> {
  %0 = mgb.Elemwise add %x, %b : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// Only the last tile of an odd length moves single elements.
// CHECK-LABEL: gpu.func @odd_length_kernel0
// CHECK: scf.if
// CHECK-NOT: memref.load
// CHECK: vector.load
// CHECK-NOT: scf.if
// CHECK: vector.store
// CHECK: else
// CHECK-COUNT-4: memref.load
func.func @odd_length(%x: tensor<5001xf32>) -> tensor<5001xf32> {
  %0 = mgb.Elemwise negate %x : (tensor<5001xf32>) -> tensor<5001xf32>
  return %0 : tensor<5001xf32>
}

// -----

// A row of 8 pieces is read once, and merged in 3 shuffles.
// CHECK-LABEL: gpu.func @center_kernel0
// CHECK-NOT: {{scf.for|gpu.barrier}}
// CHECK: vector.load
// CHECK-NOT: load
// CHECK-COUNT-3: gpu.shuffle xor
// CHECK-NOT: {{load|gpu.shuffle|gpu.barrier}}
// CHECK: vector.store
func.func @center(%x: tensor<64x32xf32>) -> tensor<64x32xf32> {
  %0 = mgb.Reduce mean %x axes [1] : tensor<64x32xf32> -> tensor<64x1xf32>
  %1 = mgb.Elemwise sub %x, %0 : (tensor<64x32xf32>, tensor<64x1xf32>) -> tensor<64x32xf32>
  return %1 : tensor<64x32xf32>
}

// -----

// A tile of 32 rows of 33.
// CHECK-LABEL: gpu.func @transpose_kernel0
// CHECK: memref.view %{{.*}} to memref<1056xf32, #gpu.address_space<workgroup>>
// CHECK-COUNT-2: vector.load
// CHECK: gpu.barrier
// CHECK-COUNT-2: vector.store
// CHECK-LABEL: func.func @transpose
// CHECK: gpu.launch_func {{.*}} dynamic_shared_memory_size %c4224_i32
func.func @transpose(%x: tensor<64x96xf32>) -> tensor<96x64xf32> {
  %0 = mgb.Dimshuffle %x [1, 0] : tensor<64x96xf32> -> tensor<96x64xf32>
  return %0 : tensor<96x64xf32>
}

// -----

// CHECK-LABEL: gpu.func @total_kernel0
// GRID: memref.atomic_rmw addi %{{.*}} : (i32, memref<1xi32>)
// GRID: scf.while
// TWO-NOT: atomic
// CHECK-LABEL: func.func @total
// GRID: gpu.memset
// GRID: gpu.launch_func @mgb.kernels::@total_kernel0 blocks in (%c256, {{.*}} {mgb.cooperative}
// TWO: gpu.launch_func @mgb.kernels::@total_kernel0 blocks in (%c256,
// TWO: gpu.launch_func @mgb.kernels::@total_kernel1 blocks in (%c1,
// CHECK: gpu.dealloc
func.func @total(%x: tensor<1048576xf32>) -> tensor<1xf32> {
  %0 = mgb.Reduce sum %x axes [0] : tensor<1048576xf32> -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

// Equal kernels are kept once, under a name that any device takes. Past 2^31
// elements, indices have 64 bits.
// CHECK-LABEL: gpu.func @mgb1_a_kernel0
// CHECK: gpu.block_id
// CHECK-NEXT: index to i64
// CHECK: gpu.func @mgb1_a_kernel1
// CHECK-NOT: gpu.func
// CHECK: func.func @"1.a"
// CHECK: gpu.launch_func @mgb.kernels::@mgb1_a_kernel0
// CHECK: func.func @b
// CHECK: gpu.launch_func @mgb.kernels::@mgb1_a_kernel0
!huge = tensor<2147483649xi8>
func.func @"1.a"(%x: !huge) -> !huge {
  %0 = mgb.Elemwise negate %x : (!huge) -> !huge
  return %0 : !huge
}
func.func @b(%x: !huge) -> !huge {
  %0 = mgb.Elemwise negate %x : (!huge) -> !huge
  return %0 : !huge
}
