// An exported object imports its external functions from the program.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: mgb-translate --mgb-to-object %s -o externals.o
// RUN: mgb-translate --mgb-to-header %s -o externals.h
// RUN: %cc -O2 -I. -I%mgb_source/include %S/Inputs/externals.c externals.o \
// RUN:   -L%mgb_build/lib -lMgbRuntime -Wl,-rpath,%mgb_build/lib -o externals
// RUN: ./externals | FileCheck %s --match-full-lines

!v = tensor<?xf32>
mgb.extern @shift(f32, i8) -> f32
    implementations [#mgb.implementation<backend = "host">]
mgb.extern @cumsum(!v) -> !v shapes [n] (n) -> (n)
    implementations [#mgb.implementation<backend = "host", symbol = "runningSum">]

func.func @f(%x: !v) -> !v {
  %by = mgb.sconst -3 : i8
  %0 = mgb.call @shift(%x, %by) : (!v, i8) -> !v
  // CHECK: 0: 1 3 6
  // CHECK: 8: @f: @cumsum at export-externals.mlir:[[@LINE+1]]:8 failed with status 1: the sum is negative
  %1 = mgb.call @cumsum(%0) : (!v) -> !v
  return %1 : !v
}
