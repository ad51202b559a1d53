"""Inputs for the benchmarks of the kernel analyses."""

import json
from typing import Any

Json = dict[str, Any]


def stencil_chain(count: int) -> bytes:
    """MLIR text of `count` three-axis applies, each reading the one before at two offsets."""
    temp = "!stencil.temp<?x?x?xf64>"
    axis = f"[{-count},{64 + count}]"
    field = f"!stencil.field<{axis}x{axis}x{axis}xf64>"
    lines = [
        f"func.func @chain(%in: {field}, %out: {field}) {{",
        f"  %t0 = stencil.load %in : {field} -> {temp}",
    ]
    for i in range(1, count + 1):
        step = [int(i % 3 == axis) for axis in range(3)]
        lines += [
            f"  %t{i} = stencil.apply(%a = %t{i - 1} : {temp}) -> ({temp}) {{",
            f"    %before = stencil.access %a{[-s for s in step]} : {temp}",
            f"    %after = stencil.access %a{step} : {temp}",
            "    %sum = arith.addf %before, %after : f64",
            "    stencil.return %sum : f64",
            "  }",
        ]
    lines += [
        f"  stencil.store %t{count} to %out(<[0, 0, 0], [64, 64, 64]>) : {temp} to {field}",
        "  func.return",
        "}",
    ]
    return "\n".join(lines).encode() + b"\n"


def _op(kind: str, outputs: str, inputs: str = "", **attrs: Any) -> Json:
    op: Json = {"op": f"wave.{kind}", "inputs": inputs.split(), "outputs": outputs.split()}
    return op | ({"attrs": attrs} if attrs else {})


def _value(name: str, dtype: str, dims: str) -> Json:
    return {"name": name, "dtype": dtype, "shape": dims.split()}


def _register(name: str, dims: str, value: float) -> Json:
    return _op("register", name, shape=dims.split(), dtype="f32", value=value)


def wave_attention() -> bytes:
    """Flash attention as a Wave JSON graph: two chained MMAs and a running softmax in a loop."""
    body = {
        "inputs": [
            _value("old_max", "f32", "B M"),
            _value("old_sum", "f32", "B M"),
            _value("acc", "f32", "B N M"),
        ],
        "ops": [
            _register("no_scores", "B K2 M", 0),
            _op("read", "queries", "q", elements_per_thread=4),
            _op("read", "keys", "k", elements_per_thread=4),
            _op("mma", "scores_t", "keys queries no_scores"),
            _op("permute", "scores", "scores_t", shape=["B", "M", "K2"]),
            _op("max", "new_max", "scores old_max", dim="K2"),
            _op("sub", "max_drop", "old_max new_max"),
            _op("exp2", "rescale", "max_drop"),
            _op("sub", "centred", "scores new_max"),
            _op("exp2", "weights", "centred"),
            _op("mul", "rescaled_sum", "old_sum rescale"),
            _op("sum", "new_sum", "weights rescaled_sum", dim="K2"),
            _op("cast", "weights_f16", "weights", dtype="f16"),
            _op("read", "values", "v", elements_per_thread=4),
            _op("mul", "rescaled_acc", "acc rescale"),
            _op("mma", "new_acc", "values weights_f16 rescaled_acc"),
        ],
        "outputs": ["new_max", "new_sum", "new_acc"],
    }
    constraints = {
        "threads_per_wave": 64,
        "mma": "F32_16x16x16_F16",
        "vector_shapes": {"B": 0, "M": 16, "N": 16},
        "workgroup": {
            "M": {"axis": 0, "tile": 64},
            "N": {"axis": 1, "tile": 64},
            "B": {"axis": 2, "tile": 1},
        },
        "wave_tile": {"M": 32, "N": 32},
        "loop_tile": {"K2": 32},
    }
    graph = {
        "attrs": {"wave": constraints},
        "inputs": [
            _value("q", "f16", "B M K1"),
            _value("k", "f16", "B K2 K1"),
            _value("v", "f16", "B N K2"),
            _value("out", "f32", "B M N"),
        ],
        "ops": [
            _register("first_max", "B M", -1e6),
            _register("first_sum", "B M", 0),
            _register("first_acc", "B N M", 0),
            _op("iterate", "max sum total", "first_max first_sum first_acc", dim="K2") | {"regions": [body]},
            _op("div", "result", "total sum"),
            _op("write", "", "result out", elements_per_thread=4, shape=["B", "N", "M"]),
        ],
        "outputs": [],
    }
    return json.dumps(graph).encode()


def wave_unrolled(blocks: int) -> bytes:
    """Attention's inner step, unrolled and with every index written, as Wave's compiler emits it."""
    symbols = "[#wave.index_symbol<WG0>, #wave.index_symbol<T0>]"
    lines = [f"#row = #wave.index_mapping<{symbols} -> ((T0 floordiv 64) * 16 + WG0 * 64 + T0 mod 16, 1, 1)>"]
    group = "((T0 mod 64) floordiv 16) * 4"
    lines.append(f"#depth = #wave.index_mapping<[#wave.index_symbol<T0>] -> ({group}, 4, 1)>")
    for i in range(blocks):
        lines.append(f"#key{i} = #wave.index_mapping<[#wave.index_symbol<T0>] -> (T0 mod 16 + {16 * i}, 1, 1)>")
        lines.append(f"#score{i} = #wave.index_mapping<[#wave.index_symbol<T0>] -> ({group} + {16 * i}, 4, 16)>")

    def tensor(dims: str, dtype: str, space: str = "register") -> str:
        return f"!wave.tensor<[{', '.join('@' + dim for dim in dims.split())}] of {dtype}, <{space}>>"

    def index(**mappings: str) -> str:
        return f"#wave.symbol_mapping<{', '.join(f'@{dim} = #{alias}' for dim, alias in mappings.items())}>"

    q, k, out = tensor("M K1", "f16", "global"), tensor("K2 K1", "f16", "global"), tensor("K2 M", "f16", "global")
    queries, keys, scores, weights = (
        tensor("M K1", "f16"),
        tensor("K2 K1", "f16"),
        *(tensor("K2 M", dtype) for dtype in ("f32", "f16")),
    )
    lines += [
        f"func.func @attention(%q: {q}, %k: {k}, %out: {out}) attributes {{wave.constraints = "
        "[#wave.hardware_constraint<threads_per_wave = 64, waves_per_block = [4, 1, 1]>]} {",
        "  %zero = arith.constant 0.0 : f32",
        f"  %queries = wave.read %q index [{index(M='row', K1='depth')}] : ({q}) -> {queries}",
    ]
    for i in range(blocks):
        at, key = index(K2=f"score{i}", M="row"), index(K2=f"key{i}", K1="depth")
        lines += [
            f"  %k{i} = wave.read %k index [{key}] {{elements_per_thread = 4 : i64}} : ({k}) -> {keys}",
            f"  %z{i} = wave.register %zero index [{at}] : {scores}",
            f"  %s{i} = wave.mma %k{i}, %queries, %z{i} index [{key}, {index(M='row', K1='depth')}, {at}, {at}] "
            f"{{kind = #wave.mma_kind<f32_16x16x16_f16>}} : ({keys}, {queries}, {scores}) -> {scores}",
            f"  %c{i} = wave.sub %s{i}, %z{i} index [{at}] : ({scores}, {scores}) -> {scores}",
            f"  %e{i} = wave.exp2 %c{i} : ({scores}) -> {scores}",
            f"  %w{i} = wave.cast %e{i} index [{at}] : {scores} to {weights}",
            f"  wave.write %w{i}, %out index [{at}] : {weights}, {out}",
        ]
    return "\n".join([*lines, "  return", "}", ""]).encode()
