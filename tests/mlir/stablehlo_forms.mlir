// Every pretty form of StableHLO and CHLO, for comparing with the generic form of the same program.
module @forms attributes {mhlo.num_replicas = 1 : i32} {
  func.func @elementwise(%x: tensor<?x4xf32>, %i: tensor<4xi32>, %p: tensor<?x4xi1>) -> tensor<?x4xf32> {
    %0 = stablehlo.abs %x : tensor<?x4xf32>
    %1 = stablehlo.convert %x : (tensor<?x4xf32>) -> tensor<?x4xf16>
    %2 = stablehlo.add %x, %0 {mhlo.note = "a \"quoted\"\0A"} : tensor<?x4xf32>
    %3 = stablehlo.shift_left %i, %i : tensor<4xi32>
    %4 = stablehlo.complex %x, %x : tensor<?x4xcomplex<f32>>
    %5 = stablehlo.real %4 : (tensor<?x4xcomplex<f32>>) -> tensor<?x4xf32>
    %6 = stablehlo.compare LT, %x, %0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xi1>
    %7 = stablehlo.compare GE, %x, %0, TOTALORDER : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xi1>
    %8 = stablehlo.select %p, %x, %0 : tensor<?x4xi1>, tensor<?x4xf32>
    %9 = stablehlo.clamp %x, %0, %2 : tensor<?x4xf32>
    %10 = stablehlo.is_finite %x : (tensor<?x4xf32>) -> tensor<?x4xi1>
    %11 = stablehlo.reduce_precision %x, format = e5m10 : tensor<?x4xf32>
    %12 = stablehlo.bitcast_convert %i : (tensor<4xi32>) -> tensor<4x2xi16>
    %13 = stablehlo.exponential %x {result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-05, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<?x4xf32>
    %14 = chlo.erf %x : tensor<?x4xf32> -> tensor<?x4xf32>
    %15 = chlo.zeta %x, %x : tensor<?x4xf32>, tensor<?x4xf32> -> tensor<?x4xf32>
    %16 = chlo.broadcast_add %x, %x {broadcast_dimensions = array<i64: 0, 1>} : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    %17 = chlo.broadcast_compare %x, %x {comparison_direction = #chlo<comparison_direction EQ>} : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xi1>
    %18 = chlo.broadcast_select %p, %x, %x : (tensor<?x4xi1>, tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
    %values, %indices = chlo.top_k(%x, k = 2) : tensor<?x4xf32> -> (tensor<?x2xf32>, tensor<?x2xi32>)
    return %8 : tensor<?x4xf32>
  }

  func.func @layout(%x: tensor<4x6xf32>, %n: tensor<i32>, %s: tensor<2xi32>) {
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %table = stablehlo.constant dense<[[1, -2], [3, 4]]> : tensor<2x2xi64>
    %mask = chlo.constant dense<[true, false]> : tensor<2xi1>
    %0 = stablehlo.broadcast %x, sizes = [3] : (tensor<4x6xf32>) -> tensor<3x4x6xf32>
    %1 = stablehlo.broadcast_in_dim %x, dims = [0, 2] : (tensor<4x6xf32>) -> tensor<4x5x6xf32>
    %2 = stablehlo.dynamic_broadcast_in_dim %zero, %s, dims = [] : (tensor<f32>, tensor<2xi32>) -> tensor<?x?xf32>
    %3 = stablehlo.concatenate %x, %x, dim = 1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x12xf32>
    %4 = stablehlo.iota dim = 0 : tensor<3xi32>
    %5 = stablehlo.dynamic_iota %s, dim = 1 : (tensor<2xi32>) -> tensor<?x?xi32>
    %6 = stablehlo.slice %x [1:3, 0:6:2] : (tensor<4x6xf32>) -> tensor<2x3xf32>
    %7 = stablehlo.dynamic_slice %x, %n, %n, sizes = [2, 3] : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
    %8 = stablehlo.dynamic_update_slice %x, %7, %n, %n : (tensor<4x6xf32>, tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<4x6xf32>
    %9 = stablehlo.real_dynamic_slice %x, %s, %s, %s : (tensor<4x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
    %10 = stablehlo.pad %x, %zero, low = [1, -1], high = [0, 2], interior = [0, 1] : (tensor<4x6xf32>, tensor<f32>) -> tensor<5x12xf32>
    %11 = stablehlo.dynamic_pad %x, %zero, %s, %s, %s : (tensor<4x6xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
    %12 = stablehlo.reshape %x : (tensor<4x6xf32>) -> tensor<24xf32>
    %13 = stablehlo.dynamic_reshape %x, %s : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<?x?xf32>
    %14 = stablehlo.reverse %x, dims = [1] : tensor<4x6xf32>
    %15 = stablehlo.transpose %x, dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
    %16 = stablehlo.get_dimension_size %x, dim = 1 : (tensor<4x6xf32>) -> tensor<i32>
    %17 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<4x6xf32>, tensor<i32>) -> tensor<?x6xf32, #stablehlo.bounds<4, ?>>
    %18 = stablehlo.slice %zero [] : (tensor<f32>) -> tensor<f32>
    return
  }

  func.func @algebra(%a: tensor<2x4x4xf32>, %m: tensor<4x4xf32>, %k: tensor<3x4x8xf32>) {
    %0 = stablehlo.dot %m, %m : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %1 = stablehlo.dot %m, %m, precision = [DEFAULT, HIGHEST] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %2 = stablehlo.dot_general %a, %a, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [HIGH, HIGH] : (tensor<2x4x4xf32>, tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
    %3 = stablehlo.dot_general %m, %m, contracting_dims = [] x [], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4x4x4xf32>
    %4 = stablehlo.convolution(%a, %k) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, 2]], lhs_dilate = [1], rhs_dilate = [1], reverse = [true]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x4xf32>, tensor<3x4x8xf32>) -> tensor<8x2x3xf32>
    %5 = stablehlo.convolution(%a, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x4xf32>, tensor<3x4x8xf32>) -> tensor<2x4x8xf32>
    %6 = stablehlo.cholesky %m, lower = true : tensor<4x4xf32>
    %7 = stablehlo.fft %m, type = RFFT, length = [4] : (tensor<4x4xf32>) -> tensor<4x3xcomplex<f32>>
    %8 = stablehlo.einsum %m, %m, config = "ab,bc->ac" : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %9 = stablehlo.unary_einsum %m, config = "ab->a" : (tensor<4x4xf32>) -> tensor<4xf32>
    return
  }

  func.func private @identity(%x: tensor<?xf32>) -> tensor<?xf32> {
    return %x : tensor<?xf32>
  }

  func.func private @declared(tensor<?xf32> {mhlo.sharding = ""}) -> tensor<f32>

  func.func @control(%x: tensor<?xf32>, %i: tensor<?xi32>, %f: tensor<f32>, %n: tensor<i32>, %state: tensor<2xui64>) {
    %0 = stablehlo.reduce(%x init: %f) applies stablehlo.maximum across dimensions = [0] : (tensor<?xf32>, tensor<f32>) -> tensor<f32>
    %1:2 = stablehlo.reduce(%x init: %f), (%i init: %n) across dimensions = [0] : (tensor<?xf32>, tensor<?xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
     reducer(%a: tensor<f32>, %b: tensor<f32>) (%c: tensor<i32>, %d: tensor<i32>) {
      stablehlo.return %b, %c : tensor<f32>, tensor<i32>
    }
    %2:2 = stablehlo.while(%carried = %x, %count = %n) : tensor<?xf32>, tensor<i32> attributes {mhlo.note}
    cond {
      %more = stablehlo.compare LT, %count, %1#1 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %next = func.call @identity(%carried) : (tensor<?xf32>) -> tensor<?xf32>
      stablehlo.return %next, %count : tensor<?xf32>, tensor<i32>
    }
    %3 = stablehlo.tuple %x, %n : tuple<tensor<?xf32>, tensor<i32>>
    %4 = stablehlo.get_tuple_element %3[1] : (tuple<tensor<?xf32>, tensor<i32>>) -> tensor<i32>
    %5:2 = stablehlo.optimization_barrier %x, %n : tensor<?xf32>, tensor<i32>
    stablehlo.optimization_barrier()
    %6 = stablehlo.create_token : !stablehlo.token
    %7 = stablehlo.after_all %6, %6 : !stablehlo.token
    %8 = stablehlo.replica_id : tensor<ui32>
    %9 = stablehlo.custom_call @"odd name"(%x) {api_version = 2 : i32, called_computations = [@identity]} : (tensor<?xf32>) -> tensor<?xf32>
    %10 = stablehlo.composite "my.op" %x {composite_attributes = {k = 1 : i64}, decomposition = @identity} : (tensor<?xf32>) -> tensor<?xf32>
    %shape = stablehlo.constant dense<3> : tensor<1xi64>
    %11 = stablehlo.rng %f, %f, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<3xf32>
    %12:2 = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<5xui32>)
    %13 = call @declared(%x) : (tensor<?xf32>) -> tensor<f32>
    return
  }
}
