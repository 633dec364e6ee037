// An RGB image of any size, from interleaved bytes (HWC) to the planar floats
// (CHW) that vision models take: (pixel / 255 - mean) / deviation.
//
//   mgb-run examples/normalize_image.mlir --input=photo.npy --input=mean.npy \
//     --input=deviation.npy --output=planes.npy

!bytes = tensor<?x?x3xui8>
!pixels = tensor<?x?x3xf32>
!planes = tensor<3x?x?xf32>
!color = tensor<3xf32>

func.func @normalize_image(%image: !bytes, %mean: !color, %deviation: !color)
    -> !planes {
  %white = mgb.sconst 255.0 : f32
  %floats = mgb.TypeCvt %image : !bytes -> !pixels
  %unit = mgb.Elemwise true_div %floats, %white : (!pixels, f32) -> !pixels
  %centered = mgb.Elemwise sub %unit, %mean : (!pixels, !color) -> !pixels
  %normal = mgb.Elemwise true_div %centered, %deviation
      : (!pixels, !color) -> !pixels
  %planes = mgb.Dimshuffle %normal [2, 0, 1] : !pixels -> !planes
  return %planes : !planes
}
