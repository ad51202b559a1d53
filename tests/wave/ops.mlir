// The ops and attributes whose pretty forms are unusual, once each.
#four = #wave.index_mapping<[#wave.index_symbol<T0>, #wave.iter<"K">] -> (T0 * 4 + _Iter_K * 256, 4, <NULL>)>
!bytes = !wave.tensor<[@M, @HALF] of i8, <register>>
!fp4 = !wave.tensor<[@M, @K] of f4E2M1FN, <register>>
!rhs = !wave.tensor<[@N, @K] of f4E2M1FN, <register>>
!m_scale = !wave.tensor<[@M, @GROUPS] of f8E8M0FNU>
!n_scale = !wave.tensor<[@N, @GROUPS] of f8E8M0FNU>
!sum = !wave.tensor<[@M, @N] of f32, <register>>
!ints = !wave.tensor<[@K] of i32, <register>>
!flags = !wave.tensor<[@K] of i1, <register>>
!shared = !wave.tensor<[@K] of i32, <shared>>

normalform.module [#wave.normal_form<full_func_boundary>] attributes {
  wave.hyperparameters = #wave.hyperparameters<@M = 16, @N = 16, @K = 1024 : i64,
    @HALF = #wave.expr_list<[#wave.symbol<"K">] -> (K ceildiv 2)>,
    @GROUPS = #wave.expr_list<[#wave.symbol<"K">] -> (K ceildiv 32)>>,
  wave.constraints = [#wave.hardware_constraint<threads_per_wave = 64, waves_per_block = [1, 1, 1]>]
} {
  func.func @scaled(%bytes: !bytes, %a_scale: !m_scale, %b: !rhs, %b_scale: !n_scale, %sum: !sum) {
    %a = wave.bitcast %bytes : !bytes to !fp4
    %product = wave.scaled_mma %a, %a_scale, %b, %b_scale, %sum {kind = #wave.mma_kind<f32_16x16x128_f8f6f4>}
      : (!fp4, !m_scale, !rhs, !n_scale, !sum) -> !sum
    return
  }

  func.func @lowered(%vector: vector<4xi32>) {
    %pool = wave.allocate {distributed_shape = #wave.expr_list<[] -> (4096)>} : !shared
    %part = wave.allocate in %pool : !shared {distributed_shape = #wave.expr_list<[] -> (256)>, offset = 0} : !shared
    wave.iterate @K captures(%part) {
    ^bb0(%memory: !shared):
      %at = wave.self_index @K index [#wave.symbol_mapping<@K = #four>] : !ints
      %inside = wave.apply_expr(%at) lt <[#wave.operand<0>, #wave.symbol<"K">] -> (_Operand_0, K)> : (!ints) -> !flags
      %other = wave.shuffle xor %at, 16, 64 : (!ints) -> !ints
      %kept = wave.select %inside, %at, %other : (!flags, !ints, !ints) -> !ints
      wave.write %kept, %memory {bounds = #wave.symbol_mapping<@K = #wave.expr_list<[] -> (1000)>>} : !ints, !shared
      wave.yield
    } : (!shared) -> ()
    amdgpu.lds_barrier
    %one = wave.extract %vector[<[] -> (3)>] : (vector<4xi32>) -> vector<1xi32>
    %two = wave.reshape %one, %one {target_vector_shape = {K = 2}} : vector<1xi32> to vector<2xi32>
    return
  }
}
