// Each of Shardy's ops and attributes once.
sdy.mesh @mesh = <["x"=4, "y"=2]>
sdy.mesh @reversed = <["x"=2], device_ids=[1, 0]>
sdy.mesh @one = <[], device_ids=[3]>

func.func @main(%a: tensor<16x10xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %t: !stablehlo.token) -> (tensor<16x10xf32>, !stablehlo.token) {
  %uneven = sdy.sharding_constraint %a <@mesh, [{"y"}, {"x"}]> : tensor<16x10xf32>
  %open = sdy.reshard %uneven <@mesh, [{"x":(1)2, ?}p1, {?}], replicated={"y"}> : tensor<16x10xf32>
  %inline = sdy.sharding_constraint %open <mesh<["z"=8]>, [{"z"}, {}]> : tensor<16x10xf32>
  %barrier = sdy.propagation_barrier %inline allowed_direction=BACKWARD : tensor<16x10xf32>
  sdy.sharding_group %barrier group_id=3 : tensor<16x10xf32>
  %sum = stablehlo.add %barrier, %a {sdy.sharding = #sdy.sharding_per_value<[<@reversed, [{}, {"x"}]>]>, sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [i, j])->([i, j]) {i=16, j=10} need_replication={j}>} : tensor<16x10xf32>
  %named = sdy.named_computation<"f">(%sum) out_shardings=[<@mesh, [{"x", "y"}, {}]>] (%n: tensor<16x10xf32>) {
    %negated = stablehlo.negate %n : tensor<16x10xf32>
    sdy.return %negated : tensor<16x10xf32>
  } : (tensor<16x10xf32>) -> tensor<16x10xf32>
  %manual:2 = sdy.manual_computation(%named, %t) in_shardings=[<@mesh, [{"x", "y"}, {}]>, <@mesh, []>] out_shardings=[<@mesh, [{"x"}, {}]>, <@mesh, []>] manual_axes={"x"} (%piece: tensor<4x10xf32>, %u: !stablehlo.token) {
    sdy.return %piece, %u : tensor<4x10xf32>, !stablehlo.token
  } : (tensor<16x10xf32>, !stablehlo.token) -> (tensor<16x10xf32>, !stablehlo.token)
  return %manual#0, %manual#1 : tensor<16x10xf32>, !stablehlo.token
}

func.func @collectives(%a: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %placed = sdy.reshard %a <@mesh, [{"x"}, {"y"}]> : tensor<16x8xf32>
  %gathered = sdy.all_gather [{}, {"y"}] %placed out_sharding=<@mesh, [{"x"}, {}]> : tensor<16x8xf32>
  %moved = sdy.all_to_all [{"x"}: 0->1] %gathered out_sharding=<@mesh, [{}, {"x"}]> : tensor<16x8xf32>
  %sliced = sdy.all_slice [{"y"}, {}] %moved out_sharding=<@mesh, [{"y"}, {"x"}]> : tensor<16x8xf32>
  %permuted = sdy.collective_permute %sliced out_sharding=<@mesh, [{"x":(1)2}, {"y", "x":(2)2}]> : tensor<16x8xf32>
  %partial = sdy.sharded_to_unreduced [{"x":(1)2}, {}] %permuted out_sharding=<@mesh, [{}, {"y", "x":(2)2}], unreduced={"x":(1)2}> : tensor<16x8xf32>
  %reduced = sdy.all_reduce {"x":(1)2} %partial out_sharding=<@mesh, [{}, {"y", "x":(2)2}]> : tensor<16x8xf32>
  %again = sdy.replicated_to_unreduced {"x":(1)2} %reduced out_sharding=<@mesh, [{}, {"y", "x":(2)2}], unreduced={"x":(1)2}> : tensor<16x8xf32>
  %scattered = sdy.reduce_scatter [{"x":(1)2}, {}] %again out_sharding=<@mesh, [{"x":(1)2}, {"y", "x":(2)2}]> : tensor<16x8xf32>
  return %scattered : tensor<16x8xf32>
}
