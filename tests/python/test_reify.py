"""Shape programs, run by mlir-opt, ONNX Runtime and the C compiler, against the model itself."""

import os
import re
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from onnx_models import floats, parse, refusal, run, save, shaped

MLIR_OPT = shutil.which("mlir-opt-19") or shutil.which("mlir-opt")
CC = os.environ.get("CC", "cc")
C_FLAGS = "-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror".split()

# Models, with the input shapes to try them at.
MODELS = {
    "solved": (
        """g (float[b, `past + seq`] mask, float[b, `2*past`] cache, float[3] unused) => (y, z) {
            shape = Shape<start = 1>(cache)
            two = Constant<value_ints = [2]>()
            past = Div(shape, two)
            end = Constant<value_ints = [9223372036854775807]>()
            axis = Constant<value_ints = [1]>()
            y = Slice(mask, past, end, axis)
            z = Concat<axis = 1>(mask, cache)
        }""",
        [{"mask": (2, 7), "cache": (2, 6)}, {"mask": (1, 1), "cache": (1, 0)}],
    ),
    "negative": (
        """g (float[n] x, float[m] w) => (y, z) {
            n = Shape(x)
            m = Shape(w)
            difference = Sub(n, m)
            three = Constant<value_ints = [3]>()
            truncated = Div(difference, three)
            rest = Mod(difference, three)
            bigger = Add(truncated, m)
            sizes = Concat<axis = 0>(bigger, rest)
            y = ConstantOfShape(sizes)
            start = Constant<value_ints = [5]>()
            end = Constant<value_ints = [100]>()
            axis = Constant<value_ints = [0]>()
            z = Slice(x, start, end, axis, three)
        }""",
        [{"x": (n,), "w": (m,)} for n, m in [(0, 7), (1, 3), (4, 4), (12, 1), (200, 0)]],
    ),
    "broadcast": (
        """g (float[n, 2] a, float[m, 2] b) => (y, total) {
            y = Add(a, b)
            total = ReduceSum<keepdims = 0>(y)
        }""",
        [{"a": (n, 2), "b": (m, 2)} for n, m in [(1, 4), (4, 1), (3, 3), (1, 0)]],
    ),
    "inseparable": (
        """g (float[`past + seq`, `(h + 1)//2`] x) => (y, z) {
            y = Concat<axis = 0>(x, x)
            z = Concat<axis = 1>(x, x)
        }""",
        [{"x": (5, 3)}],
    ),
}
CASES = [
    pytest.param(text, sizes, id=f"{name}-{i}")
    for name, (text, settings) in MODELS.items()
    for i, sizes in enumerate(settings)
]


def reify(text, tmp_path, *options):
    """Vouches for the formulas in the inputs' shapes, which in an ONNX file are only names."""
    model = parse(text)
    for each in model.graph.input:
        sizes = [dim.dim_param or str(dim.dim_value) for dim in each.type.tensor_type.shape.dim]
        if not all(size.isalnum() for size in sizes):
            options += ("--input", f"{each.name}={','.join(sizes)}")
    return shaped("reify", save(model, tmp_path / "model.onnx"), *options)


def feeds_of(sizes):
    return {"unused": floats(3), **{name: floats(*shape) for name, shape in sizes.items()}}


def true_shapes(text, sizes):
    return [list(each.shape) for each in run(parse(text).SerializeToString(), feeds_of(sizes))]


def run_c(header, sizes, tmp_path):
    """The flattened sizes that the header gives, or the condition that failed."""
    (tmp_path / "shapes.h").write_bytes(header)
    given = ", ".join(f".{name}_shape = {{{str(list(s))[1:-1]}}}" for name, s in sizes.items())
    (tmp_path / "main.c").write_text(f"""#include "shapes.h"
        #include "shapes.h"
        #include <stdio.h>
        int main(void) {{
            graph_inputs in = {{{given}}};
            union {{ graph_outputs out; int64_t all[sizeof(graph_outputs) / 8]; }} u;
            const char *failed = graph_shapes(&in, &u.out);
            if (failed)
                return puts(failed) < 0;
            for (size_t i = 0; i < sizeof u.all / 8; i++)
                printf("%lld ", (long long)u.all[i]);
        }}\n""")
    subprocess.run([CC, "-std=c99", *C_FLAGS, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    text = subprocess.check_output([tmp_path / "main"], text=True)
    return text.strip() if text.endswith("\n") else [int(word) for word in text.split()]


@pytest.mark.parametrize(("text", "sizes"), CASES)
def test_onnx_runtime_runs_it(tmp_path, text, sizes):
    program = reify(text, tmp_path, "--emit", "onnx").stdout
    onnx.checker.check_model(program, full_check=True)
    assert [each.name for each in onnx.load_from_string(program).graph.input] == list(sizes)
    assert [each.tolist() for each in run(program, feeds_of(sizes))] == true_shapes(text, sizes)


@pytest.mark.skipif(not MLIR_OPT, reason="needs mlir-opt")
@pytest.mark.parametrize(("text", "sizes"), CASES)
def test_mlir_opt_folds_it(tmp_path, text, sizes):
    program = reify(text, tmp_path, "--emit", "mlir").stdout.decode()
    subprocess.run([MLIR_OPT], input=program, text=True, check=True, capture_output=True)
    for name, shape in sizes.items():
        static = "tensor<" + "".join(f"{size}x" for size in shape) + "f32>"
        program = re.sub(rf"(%{name}(:|, \S+ :) )tensor<.*?>", rf"\1{static}", program)
    folded = subprocess.check_output([MLIR_OPT, "--canonicalize"], input=program, text=True)
    constants = dict(re.findall(r"(%\S+) = arith.constant (\S+)", folded))
    results = re.search(r"return (.*) :", folded).group(1).split(", ")
    expected = [size for shape in true_shapes(text, sizes) for size in shape]
    assert [int(constants[name]) for name in results] == expected


@pytest.mark.parametrize(("text", "sizes"), CASES)
def test_the_c_header_computes_it(tmp_path, text, sizes):
    header = reify(text, tmp_path, "--emit", "c").stdout
    expected = [size for shape in true_shapes(text, sizes) for size in shape]
    assert run_c(header, sizes, tmp_path) == expected


@pytest.mark.parametrize(
    ("model", "sizes", "failed"),
    [
        ("broadcast", {"a": (2, 2), "b": (3, 2)}, " or "),
        ("broadcast", {"a": (2, 5), "b": (2, 2)}, "dim(a, 1) == 2"),
        ("broadcast", {"a": (-1, 2), "b": (1, 2)}, "n >= 0"),
        ("solved", {"mask": (2, 7), "cache": (3, 6)}, "dim(cache, 0) == b"),
        ("solved", {"mask": (2, 7), "cache": (2, 5)}, "dim(cache, 1) == 2*past"),
        ("solved", {"mask": (2, 2), "cache": (2, 6)}, "seq >= 0"),
        ("inseparable", {"x": (2**62, 1)}, "fits in 64 bits"),
    ],
)
def test_the_c_header_names_what_failed(tmp_path, model, sizes, failed):
    header = reify(MODELS[model][0], tmp_path, "--emit", "c").stdout
    assert failed in run_c(header, sizes, tmp_path)


def test_the_c_header_uses_and_checks_assumptions(tmp_path):
    text = """g (float[h, `w + h`] x) => (y, z) {
        y, rest = Split<axis = 0, num_outputs = 2>(x)
        z = Concat<axis = 1>(x, x)
    }"""
    header = reify(text, tmp_path, "--emit", "c", "--assume", "h % 32 == 0", "--assume", "h*w <= 1000").stdout
    assert run_c(header, {"x": (64, 70)}, tmp_path) == [32, 70, 64, 140]
    assert run_c(header, {"x": (33, 40)}, tmp_path) == "h % 32 == 0"
    assert "<=" in run_c(header, {"x": (64, 80)}, tmp_path)


def test_a_size_without_a_formula_is_reported(tmp_path):
    text = "g (float[n, 3] x) => (y, z) { y = NonZero(x) z = my.Op(x) }"
    done = reify(text, tmp_path, "--emit", "onnx")
    assert [each.tolist() for each in run(done.stdout, {})] == [[2, -1], [-2]]
    assert b"axis 1 of `y` (nonzero0) has no formula" in done.stderr
    assert b"`z` has no known rank" in done.stderr


def test_chosen_values_share_their_steps(tmp_path):
    text = "g (float[n] x, float[m] w) => (y) { a = Concat<axis = 0>(x, w) b = Neg(a) y = Neg(x) }"
    program = reify(text, tmp_path, "--emit", "mlir", "--select", "a", "--select", "b").stdout.decode()
    assert program.count("arith.addi") == 1
    assert re.search(r"return (%\d+), \1 :", program)
    path = tmp_path / "model.onnx"
    assert "no value named `c`" in refusal("reify", path, "--emit", "c", "--select", "c")
    assert "mlir, onnx or c" in refusal("reify", path)


def test_a_size_passed_as_a_value(tmp_path):
    text = """g (int32 count) => (y) <int32 zero = {0}, int32 two = {2}> {
        y = Range(zero, count, two)
    }"""
    program = reify(text, tmp_path, "--emit", "onnx", "--value", "count=n").stdout
    assert run(program, {"count": np.array(7, np.int32)})[0].tolist() == [4]


def test_names_stay_text(tmp_path):
    names = ['int */ "??/\n#error\\', "0", "a.b", "a/b"]
    inputs = [onnx.helper.make_tensor_value_info(name, 1, ["n"]) for name in names]
    model = onnx.helper.make_model(onnx.helper.make_graph([], "g", inputs, inputs))
    path = save(model, tmp_path / "model.onnx")
    header = shaped("reify", path, "--emit", "c").stdout
    sizes = dict.fromkeys(["int_error_", "v0", "a_b", "a_b_2"], (3,))
    assert run_c(header, sizes, tmp_path) == [3, 3, 3, 3]
    if MLIR_OPT:
        program = shaped("reify", path, "--emit", "mlir").stdout
        subprocess.run([MLIR_OPT], input=program, check=True, capture_output=True)
