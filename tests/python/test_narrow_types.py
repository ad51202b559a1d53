"""Compares formulas for random arithmetic in f32 and i32 with the hardware, up to the bounds that `assumes` states.

SHAPED_ROUNDS=20000 gives a longer run.
"""

import os
import random

import numpy as np
import onnx
import pytest
from onnx_models import analyze, parse, run, save, shaped, shapes
from test_differential import evaluate

ROUNDS = int(os.environ.get("SHAPED_ROUNDS", "150"))
NUMBERS = {"float": [0.5, 1, 1.25, 2, 3, 7, 10, 160, 1000], "int32": [1, 2, 3, 7, 1000, 65536]}
BINARY = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide, "Max": np.maximum}
UNARY = {"Floor": np.floor, "Ceil": np.ceil, "Round": np.rint}


def random_steps(rng, kind):
    """Each step is an op, and its second operand: a number, the size `m`, or None."""
    steps = []
    for _ in range(rng.randint(0, 4)):
        op = rng.choice([*BINARY, "Div", *(UNARY if kind == "float" else [])])
        steps.append((op, None if op in UNARY else rng.choice([*NUMBERS[kind], "m", "m"])))
    return steps


def model_of(steps, kind):
    to = 1 if kind == "float" else 6
    lines = [f"sn = Shape(x)\n sm = Shape(z)\n v0 = Cast<to = {to}>(sn)\n m = Cast<to = {to}>(sm)"]
    for i, (op, other) in enumerate(steps):
        if other not in (None, "m"):
            lines.append(f"k{i} = Constant<value = {kind} {{{other}}}>()")
        second = "" if other is None else ", m" if other == "m" else f", k{i}"
        lines.append(f"v{i + 1} = {op}(v{i}{second})")
    lines.append(f"size = Cast<to = 7>(v{len(steps)})\n whole = Abs(size)\n y = ConstantOfShape(whole)")
    return parse("g (float[n] x, float[m] z) => (float[?] y) {" + "\n".join(lines) + "}")


def computed(steps, kind, n, m):
    dtype = np.float32 if kind == "float" else np.int32
    value, m = n.astype(dtype), m.astype(dtype)
    for op, other in steps:
        if op in UNARY:
            value = UNARY[op](value)
        else:
            second = m if other == "m" else dtype(other)
            exact = op == "Div" and kind == "int32"
            value = np.trunc(value / second).astype(dtype) if exact else BINARY[op](value, second)
    return np.abs(value.astype(np.int64))


def test_formulas_hold_wherever_their_bounds_do(tmp_path):
    compared = excluded = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        kind = rng.choice(["float", "float", "int32"])
        steps = random_steps(rng, kind)
        answer = analyze(save(model_of(steps, kind), tmp_path / "model.onnx"))
        (formula,) = shapes(answer)["y"]
        n = np.array([int(2 ** rng.uniform(0, 33)) for _ in range(200)])
        m = np.array([int(2 ** rng.uniform(-1, rng.choice([4, 26]))) for _ in n])
        with np.errstate(all="ignore"):
            truth = computed(steps, kind, n, m)
        for size_n, size_m, true in zip(n.tolist(), m.tolist(), truth.tolist(), strict=True):
            sizes = {"n": size_n, "m": size_m}
            if not all(evaluate(each["condition"], sizes) for each in answer["requires"] + answer["assumes"]):
                excluded += 1
            elif (stated := evaluate(formula, sizes)) is not None:
                assert stated == true, (seed, steps, formula, sizes)
                compared += 1
    assert compared > excluded > 0


@pytest.mark.parametrize(
    ("kind", "steps", "n"), [("float", [], 2**24 + 1), ("int32", [("Mul", 1000), ("Div", 500)], 3_000_000)]
)
def test_a_simplified_model_rounds_and_wraps_as_the_original(kind, steps, n, tmp_path):
    model = model_of(steps, kind)
    del model.graph.node[-1]
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("whole", onnx.TensorProto.INT64, [1]))
    shaped("simplify", save(model, tmp_path / "model.onnx"), "-o", tmp_path / "simple.onnx")
    feeds = {"x": np.zeros(n, np.float32), "z": np.zeros(1, np.float32)}
    assert run(tmp_path / "simple.onnx", feeds) == computed(steps, kind, np.array([n]), np.array([1]))
