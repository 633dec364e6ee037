// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v4 --mgb-lower-to-llvm \
// RUN:   | FileCheck %s --implicit-check-not=nuw --implicit-check-not=fastmath

// CHECK:       llvm.target_triple = "x86_64-unknown-linux-gnu"

// CHECK-LABEL: llvm.func @reversed(
// CHECK-SAME:      !llvm.ptr, %{{[^:]*}}: !llvm.ptr, %{{[^:]*}}: i64, %{{[^:]*}}: i64, %{{[^:]*}}: i64)
// CHECK-SAME:      ["prefer-vector-width", "512"]
// CHECK-SAME:      target_cpu = "x86-64-v4"
// CHECK-SAME:      "+avx512f"
// CHECK:         llvm.mul
// CHECK:         llvm.getelementptr inbounds %
// CHECK:         llvm.fmul
// CHECK:         llvm.fadd
func.func @reversed(%x: memref<8xf32, strided<[-1], offset: 7>>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %x[%i] : memref<8xf32, strided<[-1], offset: 7>>
    %1 = arith.mulf %0, %0 : f32
    %2 = arith.addf %1, %0 : f32
    affine.store %2, %x[%i] : memref<8xf32, strided<[-1], offset: 7>>
  }
  return
}

// CHECK-LABEL: llvm.func internal @unsigned_tail(
// CHECK:         llvm.intr.masked.load {{.*}} -> vector<64xi8>
func.func private @unsigned_tail(%x: memref<?xui8>, %n: index) -> vector<64xi8> {
  %bytes = builtin.unrealized_conversion_cast %x : memref<?xui8> to memref<?xi8>
  %mask = vector.create_mask %n : vector<64xi1>
  %padding = ub.poison : vector<64xi8>
  %0 = vector.maskedload %bytes[%n], %mask, %padding
      : memref<?xi8>, vector<64xi1>, vector<64xi8> into vector<64xi8>
  return %0 : vector<64xi8>
}

// bf16 moves as i16, but keeps its type in the signature.
// CHECK-LABEL: llvm.func @bfloat(
// CHECK-SAME:      -> bf16
// CHECK:         llvm.load {{.*}} -> i16
// CHECK:       ^{{.*}}(%{{.*}}: i16):
func.func @bfloat(%x: memref<bf16>, %y: bf16, %which: i1) -> bf16 {
  %0 = scf.if %which -> bf16 {
    %1 = memref.load %x[] : memref<bf16>
    scf.yield %1 : bf16
  } else {
    scf.yield %y : bf16
  }
  return %0 : bf16
}
