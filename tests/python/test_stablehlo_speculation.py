"""Checks verdicts on StableHLO ops against StableHLO itself.

Each op is analysed once over symbolic sizes. Then, at concrete sizes, jaxlib refines its shapes and
runs the verifier. The verdict must be true exactly where that succeeds, with the stated shape.
"""

# ruff: noqa: E501  (the table has an op on each line)
import json
import random
import re
import subprocess

import pytest
from processes import SHAPED

pytest.importorskip("jax")

from jax._src.interpreters import mlir  # noqa: E402
from jax._src.lib import _jax  # noqa: E402
from jaxlib.mlir import ir  # noqa: E402

ROUNDS, BINDINGS = 8, 4
RANKS = {"x": 2, "y": 2, "image": 3, "kernel": 3}
SIZES = ["n", "n", "n", "m", "m", "n + 1", "2*n", "n + m", "n*m", "n//2", "min(n, m)", "1", "2", "2"]
NUMBERS = [*SIZES, "n - 1", "n - m", "3 - m", "-1"]

# Types are short: `f32[?,2]`. Each op may use the tensors in RANKS, the indices %rows, and lists of
# the numbers a, b and c: %ab = [a, b], %pad = [[a, b]].
M, L, IMAGE = "f32[?,?]", "i32[2]", "f32[?,?,?]"
SUM = "({^bb0(%p: f32[], %q: f32[]): %s = stablehlo.add %p, %q : f32[] stablehlo.return %s : f32[]})"
ROWS = (
    "dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], "
    "start_index_map = [0], index_vector_dim = 1>"
)
INTO_ROWS = (
    "scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], "
    "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"
)
CONV = "dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>"
DOT = "dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>"
# The op, its operands, the rest of its generic form, and its result.
# fmt: off
OPS = [
    ("add", "x y", "", M),
    ("clamp", "v x y", "", M),
    ("concatenate", "x y", "{dimension = 0 : i64}", M),
    ("reshape", "x", "", "f32[4]"),
    ("dynamic_reshape", "x ab", "", M),
    ("broadcast_in_dim", "x", "{broadcast_dimensions = array<i64: 2, 0>}", "f32[3,4,2]"),
    ("dynamic_broadcast_in_dim", "x ab", "{broadcast_dimensions = array<i64: 1, 0>}", M),
    ("slice", "x", "{start_indices = array<i64: 1, 0>, limit_indices = array<i64: 3, 2>, strides = array<i64: 1, 1>}", M),
    ("real_dynamic_slice", "x ab bc ones", "", M),
    ("real_dynamic_slice", "x zeros ab ca", "", M),
    ("dynamic_slice", "x i i", "{slice_sizes = array<i64: 2, 1>}", M),
    ("dynamic_update_slice", "x y i i", "", M),
    ("pad", "x v", "{edge_padding_low = array<i64: -2, 0>, edge_padding_high = array<i64: -1, -3>, interior_padding = array<i64: 1, 0>}", M),
    ("dynamic_pad", "x v ab bc ca", "", M),
    ("dot_general", "x y", f"{{{DOT}}}", M),
    ("gather", "x rows", f"{{{ROWS}, slice_sizes = array<i64: 1, 2>}}", M),
    ("dynamic_gather", "x rows onea", f"{{{ROWS}}}", M),
    ("scatter", "x rows y", f"{SUM} {{{INTO_ROWS}}}", M),
    ("reduce_window", "x v", f"{SUM} {{window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1>, padding = dense<[[-1, 0], [1, 0]]> : i64[2,2]}}", "f32[1,?]"),
    ("convolution", "image kernel", f"{{{CONV}, batch_group_count = 1 : i64, feature_group_count = 2 : i64, window_strides = array<i64: 2>}}", IMAGE),
    ("dynamic_conv", "image kernel pad", f"{{{CONV}, batch_group_count = 2 : i64, feature_group_count = 1 : i64}}", IMAGE),
]
# fmt: on
LISTS = {"ab": "a b", "bc": "b c", "ca": "c a", "onea": "one a", "ones": "one one", "zeros": "zero zero"}


def evaluate(expression, sizes):
    return eval(str(expression), {"bcast": lambda a, b: b if a == 1 else a}, dict(sizes))


def tensor_type(short):
    dtype, dims = short.groups()
    return f"tensor<{'x'.join([*filter(None, dims.split(',')), dtype])}>"


def module_text(op, shapes, numbers):
    """A number of None is an argument, and any other is a constant."""
    name, operands, rest, result = op
    arguments = {x: f"{'i32' if x == 'rows' else 'f32'}[{','.join(map(str, shape))}]" for x, shape in shapes.items()}
    arguments |= {"v": "f32[]", "i": "i32[]"} | {x: "i32[]" for x, value in numbers.items() if value is None}
    lines = []
    for x, value in (numbers | {"zero": 0, "one": 1}).items():
        lines += [] if value is None else [f"%{x} = stablehlo.constant dense<{value}> : i32[]"]
        lines += [f"%{x}_1 = stablehlo.reshape %{x} : (i32[]) -> i32[1]"]
    for x, parts in LISTS.items():
        joined = ", ".join(f"%{part}_1" for part in parts.split())
        lines += [f"%{x} = stablehlo.concatenate {joined}, dim = 0 : (i32[1], i32[1]) -> {L}"]
    lines += [f"%pad = stablehlo.reshape %ab : ({L}) -> i32[1,2]"]
    types = arguments | dict.fromkeys(LISTS, L) | {"pad": "i32[1,2]"}
    uses = ", ".join(f"%{x}" for x in operands.split())
    lines += [f'%r = "stablehlo.{name}"({uses}) {rest} : ({", ".join(types[x] for x in operands.split())}) -> {result}']
    signature = ", ".join(f"%{x}: {written}" for x, written in arguments.items())
    text = "\n".join([f"func.func @main({signature}) -> {result} {{", *lines, f"return %r : {result}", "}"])
    return re.sub(r"\b([fi]\d\d)\[([?\d,]*)\]", tensor_type, text)


def analyze(op, shapes, numbers, folder):
    path = folder / "op.mlir"
    dynamic = {x: ["?"] * rank for x, rank in RANKS.items()} | {"rows": ["?", 1]}
    path.write_text(module_text(op, dynamic, dict.fromkeys(numbers)))
    options = [f"--input={x}={','.join(shape)}" for x, shape in shapes.items()]
    options += [f"--value={x}={value}" for x, value in numbers.items()]
    done = subprocess.run([SHAPED, "analyze", path, "--json", *options], capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    answer = json.loads(done.stdout)
    verdict = next(entry["speculation"] for entry in answer["ops"] if entry["name"] == "%r")
    shape = next(value["shape"] for value in answer["values"] if value["name"] == "%r")
    return verdict.get("when", verdict["verdict"] == "always"), shape


def refined_shape(text):
    """The result's shape, or None if StableHLO refuses the module."""
    with mlir.make_ir_context():
        try:
            refined = _jax.mlir.refine_polymorphic_shapes(
                mlir.module_to_bytecode(ir.Module.parse(text)),
                enable_shape_assertions=True,
                validate_static_shapes=True,
                enable_shardy=False,
            )
            return ir.Module.parse(refined).body.operations[0].type.results[0].shape
        except (ir.MLIRError, _jax.JaxRuntimeError):
            return None


@pytest.mark.parametrize("op", OPS, ids=lambda op: op[0])
def test_a_verdict_is_true_exactly_where_stablehlo_accepts_the_op(op, tmp_path):
    generator, outcomes = random.Random(op[0]), set()
    for count in range(20 * ROUNDS):
        if count >= ROUNDS and len(outcomes) == 2:
            break
        shapes = {x: generator.choices(SIZES, k=rank) for x, rank in RANKS.items()}
        shapes["rows"] = [generator.choice(SIZES), "1"]
        numbers = {x: generator.choice(NUMBERS) for x in "abc"}
        is_safe, stated = analyze(op, shapes, numbers, tmp_path)
        # Sizes at which the op is safe may be rare, so they are sought out.
        grid = generator.sample([{"n": n, "m": m} for n in range(6) for m in range(6)], 36)
        safe, unsafe = ([sizes for sizes in grid if evaluate(is_safe, sizes) == wanted] for wanted in (True, False))
        for sizes in safe[:BINDINGS] + unsafe[:BINDINGS]:
            text = module_text(
                op,
                {x: [evaluate(dim, sizes) for dim in shape] for x, shape in shapes.items()},
                {x: evaluate(value, sizes) for x, value in numbers.items()},
            )
            expected = [evaluate(dim, sizes) for dim in stated] if sizes in safe else None
            assert refined_shape(text) == expected, f"safe if {is_safe}, at {sizes}:\n{text}"
            outcomes.add(expected is None)
    assert outcomes == {True, False}
