// RUN: mgb-opt %s --mgb-set-target=target=aarch64 --mgb-lower-to-llvm | FileCheck %s --check-prefixes=CHECK,NEON
// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-lower-to-llvm | FileCheck %s --check-prefixes=CHECK,AVX512

// CHECK-LABEL: @bytes
// AVX512: llvm.intr.masked.load
// AVX512: llvm.intr.masked.store
// NEON-NOT: masked
// NEON: llvm.alloca
// NEON: llvm.intr.vector.reduce.and
// NEON-NOT: masked
// CHECK: llvm.return
func.func @bytes(%x: memref<?xi8>, %i: index, %mask: vector<16xi1>, %rest: vector<16xi8>) {
  %0 = vector.maskedload %x[%i], %mask, %rest : memref<?xi8>, vector<16xi1>, vector<16xi8> into vector<16xi8>
  vector.maskedstore %x[%i], %mask, %0 : memref<?xi8>, vector<16xi1>, vector<16xi8>
  return
}

// CHECK-LABEL: @one_known_lane
// CHECK-NOT: masked
// CHECK: llvm.store %{{.*}} : i8, !llvm.ptr
func.func @one_known_lane(%x: memref<?xi8>, %i: index, %value: vector<4xi8>) {
  %mask = arith.constant dense<[false, true, false, false]> : vector<4xi1>
  vector.maskedstore %x[%i], %mask, %value : memref<?xi8>, vector<4xi1>, vector<4xi8>
  return
}
