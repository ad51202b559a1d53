// Flash attention in Wave's MLIR dialect: two chained products and a running softmax in a loop.
// Inference fills in the shapes that are written as `any`.
!rows = !wave.tensor<[@M] of f32, <register>>
!scores_t = !wave.tensor<[@K2, @M] of f32, <register>>
!scores = !wave.tensor<[@M, @K2] of f32, <register>>
!mixed = !wave.tensor<[@N, @M] of f32, <register>>
!f16 = !wave.tensor<any of f16, <register>>
!f32 = !wave.tensor<any of f32, <register>>

func.func @attention(%q: !wave.tensor<[@M, @K1] of f16, <global>>, %k: !wave.tensor<[@K2, @K1] of f16, <global>>,
                     %v: !wave.tensor<[@N, @K2] of f16, <global>>, %out: !wave.tensor<[@N, @M] of f32, <global>>)
attributes {
  wave.hyperparameters = #wave.hyperparameters<@M = 1024, @N = 64, @K1 = 64, @K2 = 1024, @BLOCK_M = 64, @BLOCK_K2 = 32>,
  wave.constraints = [
    #wave.hardware_constraint<threads_per_wave = 64, mma_type = #wave.mma_kind<f32_16x16x16_f16>,
                              vector_shapes = #wave.symbol_mapping<@M = 16, @N = 16>>,
    #wave.workgroup_constraint<dim = <"M">, tile_size = <[#wave.symbol<"BLOCK_M">] -> (BLOCK_M)>, workgroup_dim = <x>>,
    #wave.wave_constraint<dim = <"M">, tile_size = <[#wave.symbol<"BLOCK_M">] -> (BLOCK_M floordiv 4)>>,
    #wave.tiling_constraint<dim = <"K2">, tile_size = <[#wave.symbol<"BLOCK_K2">] -> (BLOCK_K2)>>]
} {
  %zero = arith.constant 0.0 : f32
  %low = arith.constant -1.0e6 : f32
  %first_max = wave.register %low : !rows
  %first_sum = wave.register %zero : !rows
  %first_mixed = wave.register %zero : !mixed
  %max, %sum, %mixed = wave.iterate @K2 iter_args(%first_max, %first_sum, %first_mixed) {
  ^bb0(%old_max: !rows, %old_sum: !rows, %old_mixed: !mixed):
    %queries = wave.read %q : (!wave.tensor<[@M, @K1] of f16, <global>>) -> !f16
    %keys = wave.read %k : (!wave.tensor<[@K2, @K1] of f16, <global>>) -> !f16
    %no_scores = wave.register %zero : !scores_t
    %scores_t = wave.mma %keys, %queries, %no_scores : (!f16, !f16, !scores_t) -> !f32
    %scores = wave.permute %scores_t : !f32 to !scores
    %new_max = wave.max_element %scores init(%old_max) <warp> : (!scores, !rows) -> !rows
    %wide_max = wave.broadcast %new_max : (!rows) -> !scores
    %centred = wave.sub %scores, %wide_max : (!scores, !scores) -> !f32
    %weights = wave.exp2 %centred : (!f32) -> !scores
    %drop = wave.sub %old_max, %new_max : (!rows, !rows) -> !f32
    %rescale = wave.exp2 %drop : (!f32) -> !f32
    %rescaled_sum = wave.mul %old_sum, %rescale : (!rows, !f32) -> !rows
    %new_sum = wave.sum %weights init(%rescaled_sum) <warp> : (!scores, !rows) -> !rows
    %weights_f16 = wave.cast %weights : !scores to !f16
    %values = wave.read %v : (!wave.tensor<[@N, @K2] of f16, <global>>) -> !f16
    %wide_rescale = wave.broadcast %rescale : (!f32) -> !mixed
    %rescaled = wave.mul %old_mixed, %wide_rescale : (!mixed, !mixed) -> !f32
    %new_mixed = wave.mma %values, %weights_f16, %rescaled : (!f16, !f16, !f32) -> !mixed
    wave.yield %new_max, %new_sum, %new_mixed : !rows, !rows, !mixed
  } : (!rows, !rows, !mixed) -> (!rows, !rows, !mixed)
  %wide_sum = wave.broadcast %sum : (!rows) -> !mixed
  %result = wave.div %mixed, %wide_sum : (!mixed, !mixed) -> !f32
  wave.write %result, %out : !f32, !wave.tensor<[@N, @M] of f32, <global>>
  return
}
