// A matrix product, computed four rows at a time.
func.func @main(%x: tensor<?x?xf32>, %w: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %depth = tensor.dim %x, %c1 : tensor<?x?xf32>
  %zero = arith.constant 0.0 : f32
  %zeros = tensor.splat %zero[%rows] : tensor<?x64xf32>
  %y = scf.for %i = %c0 to %rows step %c4 iter_args(%all = %zeros) -> tensor<?x64xf32> {
    %count = affine.min affine_map<(i)[rows] -> (4, rows - i)>(%i)[%rows]
    %tile = tensor.extract_slice %x[%i, 0] [%count, %depth] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %sums = tensor.extract_slice %all[%i, 0] [%count, 64] [1, 1] : tensor<?x64xf32> to tensor<?x64xf32>
    %part = linalg.matmul ins(%tile, %w : tensor<?x?xf32>, tensor<?x64xf32>) outs(%sums : tensor<?x64xf32>) -> tensor<?x64xf32>
    %next = tensor.insert_slice %part into %all[%i, 0] [%count, 64] [1, 1] : tensor<?x64xf32> into tensor<?x64xf32>
    scf.yield %next : tensor<?x64xf32>
  }
  return %y : tensor<?x64xf32>
}
