// Pads a signal of n samples to a multiple of 4, cuts it into frames, and takes the first two.
//
//     shaped analyze examples/stablehlo_frames.mlir --input signal=n
func.func @main(%signal: tensor<?xf32>) -> tensor<2x4xf32> {
  %silence = stablehlo.constant dense<0.0> : tensor<f32>
  %zero = stablehlo.constant dense<0> : tensor<1xi32>
  %three = stablehlo.constant dense<3> : tensor<1xi32>
  %four = stablehlo.constant dense<4> : tensor<1xi32>
  %size = stablehlo.get_dimension_size %signal, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %n = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %rounded = stablehlo.add %n, %three : tensor<1xi32>
  %count = stablehlo.divide %rounded, %four : tensor<1xi32>
  %total = stablehlo.multiply %count, %four : tensor<1xi32>
  %missing = stablehlo.subtract %total, %n : tensor<1xi32>
  %padded = stablehlo.dynamic_pad %signal, %silence, %zero, %missing, %zero
      : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %shape = stablehlo.concatenate %count, %four, dim = 0
      : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %frames = stablehlo.dynamic_reshape %padded, %shape
      : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x4xf32>
  %first = stablehlo.slice %frames [0:2, 0:4] : (tensor<?x4xf32>) -> tensor<2x4xf32>
  return %first : tensor<2x4xf32>
}
