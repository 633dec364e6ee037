// Loops write an unsigned buffer through a cast, and it is still an output.
// RUN: mgb-opt %s --mgb-convert-to-affine | mgb-run - | FileCheck %s

// CHECK: argument 0: 4xui8, min 200, max 200
func.func @fill(%out: memref<4xui8>) {
  %bright = mgb.sconst 200 : ui8
  mgb.assign %bright, %out : ui8, memref<4xui8>
  mgb.return
}
