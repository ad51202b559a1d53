// A speech model's front end: new samples join those kept from the last call, and a strided
// window turns them into frames. Try: --input kept=batch,past,1 --input fresh=batch,samples,1
func.func @main(%kept: tensor<?x?x1xf32>, %fresh: tensor<?x?x1xf32>, %filters: tensor<10x1x512xf32>,
                %projection: tensor<512x768xf32>) -> tensor<?x?x768xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %audio = stablehlo.concatenate %kept, %fresh, dim = 1 : (tensor<?x?x1xf32>, tensor<?x?x1xf32>) -> tensor<?x?x1xf32>
  %padded = stablehlo.pad %audio, %zero, low = [0, 5, 0], high = [0, 5, 0], interior = [0, 0, 0] : (tensor<?x?x1xf32>, tensor<f32>) -> tensor<?x?x1xf32>
  %frames = stablehlo.convolution(%padded, %filters) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [5]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<?x?x1xf32>, tensor<10x1x512xf32>) -> tensor<?x?x512xf32>
  %active = stablehlo.tanh %frames : tensor<?x?x512xf32>
  %features = stablehlo.dot_general %active, %projection, contracting_dims = [2] x [0] : (tensor<?x?x512xf32>, tensor<512x768xf32>) -> tensor<?x?x768xf32>
  return %features : tensor<?x?x768xf32>
}
