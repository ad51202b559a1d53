// The pretty forms of MLIR's own dialects, for comparing with the generic form of the same program.
func.func @numbers(%i: index, %f: f32, %t: tensor<?xi32>, %c: i1) -> index {
  %one = arith.constant 1 : index
  %byte = arith.constant 255 : i8
  %half = arith.constant 0.5 : f32
  %inf = arith.constant 0x7F800000 : f32
  %yes = arith.constant true
  %list = arith.constant dense<[1, 2]> : tensor<2xindex>
  %0 = arith.addi %i, %one overflow<nsw> : index
  %1 = arith.floordivsi %0, %one : index
  %2 = arith.mulf %f, %half fastmath<nnan,ninf> : f32
  %3 = arith.cmpi sle, %t, %t : tensor<?xi32>
  %4 = arith.cmpf ult, %f, %f : f32
  %5 = arith.select %c, %i, %one : index
  %6 = arith.select %3, %t, %t : tensor<?xi1>, tensor<?xi32>
  %7 = arith.index_cast %i : index to i32
  %8 = arith.truncf %f downward : f32 to f16
  %9:2 = arith.addui_extended %7, %7 : i32, i1
  %10:2 = arith.mulsi_extended %7, %7 : i32
  %11 = math.fma %f, %f, %f : f32
  %12 = math.fpowi %f, %7 : f32, i32
  %13 = builtin.unrealized_conversion_cast %i : index to i64
  return %5 : index
}

func.func @tensors(%x: tensor<?x4xf32>, %i: index, %f: f32) {
  %0 = tensor.dim %x, %i : tensor<?x4xf32>
  %1 = tensor.rank %x : tensor<?x4xf32>
  %2 = tensor.cast %x : tensor<?x4xf32> to tensor<*xf32>
  %3 = tensor.empty(%i) : tensor<?x2xf32>
  %4 = tensor.extract %x[%i, %i] : tensor<?x4xf32>
  %5 = tensor.insert %4 into %x[%i, %i] : tensor<?x4xf32>
  %6 = tensor.from_elements %i, %0 : tensor<2xindex>
  %7 = tensor.reshape %x(%6) : (tensor<?x4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %8 = tensor.extract_slice %x[0, %i] [%0, 2] [1, 1] : tensor<?x4xf32> to tensor<?x2xf32>
  %9 = tensor.insert_slice %8 into %x[0, 1] [%0, 2] [1, 1] : tensor<?x2xf32> into tensor<?x4xf32>
  %10 = tensor.collapse_shape %x [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %11 = tensor.expand_shape %10 [[0, 1]] output_shape [%i, 4] : tensor<?xf32> into tensor<?x4xf32>
  %12 = tensor.concat dim(1) %x, %x : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x8xf32>
  %13 = tensor.splat %f[%i] : tensor<?xf32>
  %14 = tensor.pad %x low[%i, 1] high[0, 2] {
  ^bb0(%row: index, %column: index):
    tensor.yield %f : f32
  } : tensor<?x4xf32> to tensor<?x7xf32>
  %15 = shape.shape_of %x : tensor<?x4xf32> -> tensor<2xindex>
  %16 = shape.const_shape [1, 4] : tensor<2xindex>
  %17 = shape.broadcast %15, %16 : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
  %18 = shape.get_extent %17, %i : tensor<2xindex>, index -> index
  %19 = shape.cstr_broadcastable %15, %16 : tensor<2xindex>, tensor<2xindex>
  %20 = shape.assuming %19 -> (tensor<?x4xf32>) {
    shape.assuming_yield %x : tensor<?x4xf32>
  }
  %21 = shape.const_size 3
  %22 = shape.size_to_index %21 : !shape.size
  %23 = shape.shape_eq %15, %16 : tensor<2xindex>, tensor<2xindex>
  %24 = shape.cstr_require %23, "they differ"
  %25 = shape.assuming_all %19, %24
  return
}

func.func @control(%x: tensor<?xf32>, %n: index, %c: i1) -> tensor<?xf32> {
  %0 = scf.for %i = %n to %n step %n iter_args(%carried = %x) -> (tensor<?xf32>) {
    scf.yield %carried : tensor<?xf32>
  }
  scf.for %i = %n to %n step %n {
  }
  scf.if %c {
    cf.assert %c, "must hold"
  }
  %1 = scf.if %c -> (index) {
    scf.yield %n : index
  } else {
    scf.yield %n : index
  }
  %2 = scf.while (%before = %x) : (tensor<?xf32>) -> tensor<?xf32> {
    scf.condition(%c) %before : tensor<?xf32>
  } do {
  ^bb0(%after: tensor<?xf32>):
    scf.yield %after : tensor<?xf32>
  }
  cf.cond_br %c, ^then(%0 : tensor<?xf32>), ^else
^else:
  cf.br ^then(%2 : tensor<?xf32>)
^then(%result: tensor<?xf32>):
  return %result : tensor<?xf32>
}
