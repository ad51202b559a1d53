// Adds tanh(w*w) to x, once for each row of x. The loop carries w and the count, as JAX's loops do.
//
//     shaped simplify examples/stablehlo_loop.mlir --input x=n,4 -o hoisted.mlir
func.func @main(%x: tensor<?x4xf32>, %w: tensor<4xf32>) -> tensor<?x4xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %four = stablehlo.constant dense<4> : tensor<1xi32>
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x4xf32>) -> tensor<i32>
  %r:4 = stablehlo.while(%i = %zero, %count = %n, %v = %w, %y = %x)
      : tensor<i32>, tensor<i32>, tensor<4xf32>, tensor<?x4xf32>
  cond {
    %more = stablehlo.compare LT, %i, %count : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %square = stablehlo.multiply %v, %v : tensor<4xf32>
    %bias = stablehlo.tanh %square : tensor<4xf32>
    %rows = stablehlo.reshape %count : (tensor<i32>) -> tensor<1xi32>
    %shape = stablehlo.concatenate %rows, %four, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
    %wide = stablehlo.dynamic_broadcast_in_dim %bias, %shape, dims = [1] : (tensor<4xf32>, tensor<2xi32>) -> tensor<?x4xf32>
    %sum = stablehlo.add %y, %wide : tensor<?x4xf32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %count, %v, %sum : tensor<i32>, tensor<i32>, tensor<4xf32>, tensor<?x4xf32>
  }
  return %r#3 : tensor<?x4xf32>
}
