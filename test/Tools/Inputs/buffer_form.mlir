// MegEngine's form: generic syntax, signless buffers and numbered modes.

func.func @halve_add_relu(%x: memref<6x7xf32>, %bias: memref<6x1xf32>, %out: memref<6x7xf32>) {
  %half = "mgb.sconst"() {value = 0.5 : f32} : () -> f32
  %0 = "mgb.Elemwise"(%x, %half) {name = "halved", mode = 21 : i32} : (memref<6x7xf32>, f32) -> memref<6x7xf32>
  %1 = "mgb.Elemwise"(%0, %bias) {mode = 37 : i32} : (memref<6x7xf32>, memref<6x1xf32>) -> memref<6x7xf32>
  "mgb.assign"(%1, %out) : (memref<6x7xf32>, memref<6x7xf32>) -> ()
  mgb.return
}

func.func @planes(%pixels: memref<5x4x3xi8>, %out: memref<1x3x5x4xf32>) attributes {llvm.emit_c_interface} {
  %0 = "mgb.TypeCvt"(%pixels) {idtype = ui8, dtype = 0 : i32} : (memref<5x4x3xi8>) -> memref<5x4x3xf32>
  %1 = "mgb.Dimshuffle"(%0) {pattern = [-1 : i32, 2 : i32, 0 : i32, 1 : i32]} : (memref<5x4x3xf32>) -> memref<1x3x5x4xf32>
  "mgb.assign"(%1, %out) : (memref<1x3x5x4xf32>, memref<1x3x5x4xf32>) -> ()
  mgb.return
}
