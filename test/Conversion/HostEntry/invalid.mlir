// RUN: mgb-opt %s --split-input-file --mgb-plan-workspace --mgb-emit-host-entry --verify-diagnostics

// expected-error @below {{but @unsupported has 'memref<4xcomplex<f32>>'}}
func.func @unsupported(%x: memref<4xcomplex<f32>>) {
  return
}

// -----

// expected-error @below {{strided buffers of rank at most 16}}
func.func @rank(%x: memref<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  return
}

// -----

func.func @checks_data(%flag: memref<i1>) {
  %0 = memref.load %flag[] : memref<i1>
  // expected-error @below {{the entry cannot check it before anything is written}}
  cf.assert %0, "flag is false"
  return
}

// -----

// expected-error @below {{has a name that the runtime reserves}}
func.func private @mgb_run_f()

func.func @f() {
  return
}

// -----

// expected-error @below {{does not match its shape function @missing}}
func.func @misplanned() attributes {mgb.shapes = @missing} {
  return
}
