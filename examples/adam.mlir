// One step of Adam, in buffer form: a single kernel updates the parameters and
// both moments in place. The caller folds the bias correction into the rate.
//
//   mgb-run examples/adam.mlir --input=p.npy --input=g.npy --input=m.npy \
//     --input=v.npy --input=0.001 --output=p1.npy --output=m1.npy --output=v1.npy

!buffer = memref<?xf32>

func.func @adam(%p: !buffer, %g: !buffer, %m: !buffer, %v: !buffer, %rate: f32) {
  %beta1 = mgb.sconst 0.9 : f32
  %rest1 = mgb.sconst 0.1 : f32
  %m1 = mgb.Elemwise fuse_mul_add4 %beta1, %m, %rest1, %g
      : (f32, !buffer, f32, !buffer) -> !buffer

  %beta2 = mgb.sconst 0.999 : f32
  %rest2 = mgb.sconst 0.001 : f32
  %g2 = mgb.Elemwise square %g : (!buffer) -> !buffer
  %v1 = mgb.Elemwise fuse_mul_add4 %beta2, %v, %rest2, %g2
      : (f32, !buffer, f32, !buffer) -> !buffer

  %epsilon = mgb.sconst 1.0e-08 : f32
  %root = mgb.Elemwise sqrt %v1 : (!buffer) -> !buffer
  %padded = mgb.Elemwise add %root, %epsilon : (!buffer, f32) -> !buffer
  %scaled = mgb.Elemwise mul %rate, %m1 : (f32, !buffer) -> !buffer
  %step = mgb.Elemwise true_div %scaled, %padded : (!buffer, !buffer) -> !buffer
  %p1 = mgb.Elemwise sub %p, %step : (!buffer, !buffer) -> !buffer

  mgb.assign %p1, %p : !buffer, !buffer
  mgb.assign %m1, %m : !buffer, !buffer
  mgb.assign %v1, %v : !buffer, !buffer
  mgb.return
}
