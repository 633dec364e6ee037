// RUN: mgb-opt %s --split-input-file --mgb-plan-workspace --verify-diagnostics

func.func @sized_by_data(%size: memref<index>) -> memref<?xf32> {
  %n = memref.load %size[] : memref<index>
  %0 = memref.alloc(%n) : memref<?xf32>
  // expected-error @below {{result 0 must be a scalar, or a new buffer whose shape follows from}}
  return %0 : memref<?xf32>
}

// -----

// expected-error @below {{must have one block, but has 2}}
func.func @branches() {
  cf.br ^next
^next:
  return
}

// -----

// expected-error @below {{is public, so its signature changes and all calls must be inlined}}
func.func @recursive() {
  // expected-note @below {{used here}}
  call @recursive() : () -> ()
  return
}
