"""Checks reading and annotating MLIR text against MLIR's own parser, printer and verifier."""

import json
import os
import pathlib
import shutil
import subprocess

import pytest

SHAPED = os.environ.get("SHAPED", "build/shaped")
PROGRAMS = pathlib.Path(__file__).parent.parent / "mlir"
# The generic form writes these even at their defaults.
DEFAULTS = {"fastmath": "none", "overflowFlags": "none", "is_stable": 1}


def shaped(*arguments):
    run = subprocess.run(
        [SHAPED, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def print_with_jaxlib(text, generic=False):
    """Fails unless the text parses and verifies."""
    mlir = pytest.importorskip("jax._src.interpreters.mlir")
    with mlir.make_ir_context():
        module = mlir.ir.Module.parse(text)
        return module.operation.get_asm(
            print_generic_op_form=generic, enable_debug_info=generic
        )


def print_with_mlir_opt(text, generic=False):
    program = (
        shutil.which("mlir-opt")
        or shutil.which("mlir-opt-19")
        or pytest.skip("no mlir-opt")
    )
    flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo"] if generic else []
    run = subprocess.run(
        [program, *flags], input=text, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


def without_names(block, numbers):
    """Numbers values in the order of their definitions, since each printer names them anew."""
    numbers = dict(numbers)

    def define(value):
        numbers[value["name"]] = len(numbers) + max(numbers.values(), default=0) + 1
        return {**value, "name": None}

    def convert_op(op):
        attrs = {
            k: v for k, v in op.get("attrs", {}).items() if DEFAULTS.get(k, ()) != v
        }
        inputs = [numbers[name] for name in op["inputs"]]
        regions = [without_names(region, numbers) for region in op.get("regions", [])]
        return (
            op["op"],
            inputs,
            attrs,
            regions,
            [define(value) for value in op["outputs"]],
        )

    return [
        (
            [define(value) for value in each.get("inputs", [])],
            [convert_op(op) for op in each.get("ops", [])],
            [numbers[name] for name in each.get("outputs", [])],
        )
        for each in [block, *block.get("blocks", [])]
    ]


def graph_of(text, folder):
    path = folder / "program.mlir"
    path.write_text(text)
    graph = json.loads(shaped("convert", path))
    return graph.get("attrs"), {
        function["name"]: (
            function.get("public"),
            function.get("results"),
            without_names(function, {}),
        )
        for function in graph["functions"]
    }


@pytest.mark.parametrize(
    ("name", "reprint"),
    [("stablehlo_forms", print_with_jaxlib), ("upstream_forms", print_with_mlir_opt)],
)
def test_both_forms_give_one_graph(name, reprint, tmp_path):
    text = (PROGRAMS / f"{name}.mlir").read_text()
    written = graph_of(text, tmp_path)
    assert graph_of(reprint(text), tmp_path) == written
    assert graph_of(reprint(text, generic=True), tmp_path) == written


def annotate(text, folder, options):
    (folder / "in.mlir").write_text(text)
    shaped("annotate", folder / "in.mlir", "-o", folder / "out.mlir", *options)
    return (folder / "out.mlir").read_text()


def exported_program():
    """Calls a helper at two shapes, loops and branches, all of which tie types together."""
    jax = pytest.importorskip("jax")
    jnp = jax.numpy
    helper = jax.jit(lambda v: jnp.tanh(v).sum(axis=0))

    def program(x):
        doubled = jnp.concatenate([x, x], axis=1)
        _, sums = jax.lax.scan(lambda total, row: (total + row, total), helper(x), x)
        chosen = jax.lax.cond(x.sum() > 0, lambda: sums, lambda: -x)
        return (
            helper(doubled),
            jnp.argmax(chosen, axis=1),
            jnp.pad(chosen, 1).reshape(-1),
        )

    shape = jax.export.symbolic_shape("rows, columns")
    return jax.export.export(jax.jit(program))(
        jax.ShapeDtypeStruct(shape, "float32")
    ).mlir_module()


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("rows,columns", ": f32[rows, 2*columns]"),
        ("rows,3", "tensor<?x6xf32>"),
        ("5,3", "tensor<35xf32>"),
    ],
)
def test_annotated_export_verifies(shape, expected, generic, tmp_path):
    text = print_with_jaxlib(exported_program(), generic)
    name = text[text.index("%arg") + 1 :].split(":")[0]
    options = ["--input", f"{name}={shape}"]
    annotated = annotate(text, tmp_path, options)
    assert expected in annotated
    print_with_jaxlib(annotated)
    assert annotate(annotated, tmp_path, options) == annotated


def test_annotated_upstream_dialects_verify(tmp_path):
    text = (PROGRAMS / "upstream_forms.mlir").read_text()
    for entry, shape in [("numbers", "t=3"), ("tensors", "x=1,4"), ("control", "x=3")]:
        annotated = annotate(
            text.replace(f"@{entry}", "@main"), tmp_path, ["--input", shape]
        )
        print_with_mlir_opt(annotated)
