"""Checks every size stated for JAX exports against StableHLO's refinement at concrete sizes.

Set SHAPED_JAX_PROGRAMS=all to run every program, and not only a few of each kind.
"""

import collections
import json
import os
import random
import subprocess

import pytest

jax = pytest.importorskip("jax")

from jax._src.interpreters import mlir  # noqa: E402
from jax._src.lib import _jax  # noqa: E402
from jax_programs import PROGRAMS  # noqa: E402
from jaxlib.mlir import ir  # noqa: E402
from jaxlib.mlir.dialects import stablehlo  # noqa: E402

SHAPED = os.environ.get("SHAPED", "build/shaped")
QUICK = (
    "conv_same conv_gradient pool_valid scan cond top_k_symbolic cumulative fft qr random_rbg "
    "take_gradient moving_slice pad floor_division resize attention"
).split()
FUNCTIONS = {"min": min, "max": max, "bcast": lambda a, b: b if a == 1 else a}


def evaluate(expression, sizes):
    return eval(str(expression), FUNCTIONS, dict(sizes))


def export(program):
    scope = jax.export.SymbolicScope(program.constraints)
    arguments = [
        jax.ShapeDtypeStruct(
            jax.export.symbolic_shape(shape.removeprefix("int "), scope=scope),
            "int32" if shape.startswith("int ") else "float32",
        )
        for shape in program.shapes
    ]
    exported = jax.export.export(jax.jit(program.function), platforms=["cpu"])(*arguments)
    with mlir.make_ir_context():
        text = str(ir.Module.parse(exported.mlir_module()))
    return text, [arguments[i].shape for i in exported.module_kept_var_idx]


def analyze(text, shapes, folder):
    path = folder / "program.mlir"
    path.write_text(text)
    options = [f"--input=arg{i}={','.join(map(str, s))}" for i, s in enumerate(shapes) if s]
    done = subprocess.run([SHAPED, "analyze", path, "--json", *options], capture_output=True)
    assert done.returncode == 0, done.stderr or json.loads(done.stdout)["diagnostics"]
    return json.loads(done.stdout)


def ops_in(op):
    for region in op.regions:
        for block in region:
            for inner in list(block):
                yield inner.operation
                yield from ops_in(inner.operation)


def is_dynamic(value):
    return isinstance(value.type, ir.RankedTensorType) and not value.type.has_static_shape


def add_probes(function):
    """Gives each dynamic result a user that refinement keeps, labelled with its line and name."""
    names = ir.AsmState(function)
    probes = [
        (op, result, f"{op.location.start_line}:{result.get_name(names)}")
        for op in ops_in(function)
        for result in op.results
        if is_dynamic(result)
    ]
    for op, result, label in probes:
        with ir.InsertionPoint.after(op):
            stablehlo.custom_call([], [result], "probe", has_side_effect=True, backend_config=ir.StringAttr.get(label))


def fix_arguments(main, shapes):
    for argument, shape in zip(main.arguments, shapes):
        with ir.InsertionPoint.at_block_begin(main.entry_block):
            dynamic = stablehlo.convert(argument.type, argument)
        argument.replace_all_uses_except(dynamic, dynamic.owner.operation)
        argument.set_type(ir.RankedTensorType.get(shape, argument.type.element_type))
    signature = ir.FunctionType.get([a.type for a in main.arguments], main.type.results)
    main.attributes["function_type"] = ir.TypeAttr.get(signature)


def is_probe(op):
    return op.name == "stablehlo.custom_call" and op.attributes["call_target_name"].value == "probe"


def true_shapes(text, shapes):
    with mlir.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        for function in module.body:
            add_probes(function.operation)
        fix_arguments(ir.SymbolTable(module.operation)["main"], shapes)
        bytecode = mlir.module_to_bytecode(module)
        refined = ir.Module.parse(_jax.mlir.refine_polymorphic_shapes(bytecode, validate_static_shapes=False))
        found = collections.defaultdict(set)
        for op in ops_in(refined.operation):
            if is_probe(op) and not is_dynamic(op.operands[0]):
                found[op.attributes["backend_config"].value].add(tuple(op.operands[0].type.shape))
        return found


def settings(program, answer):
    """Sizes for the input symbols: the least that the program allows, and two sets of others."""
    generator = random.Random(str(program.shapes))
    symbols = [symbol for symbol in answer["symbols"] if symbol["origin"] == "input"]
    for most in (0, 4, 30):
        yield {s["name"]: max(s["min"], 1) + generator.randint(0, most) for s in symbols}


@pytest.mark.parametrize("name", PROGRAMS if os.environ.get("SHAPED_JAX_PROGRAMS") else QUICK)
def test_every_size_is_stated_and_true(name, tmp_path):
    text, shapes = export(PROGRAMS[name])
    answer = analyze(text, shapes, tmp_path)
    stated = collections.defaultdict(list)
    for value in answer["values"]:
        stated[f"{value['line']}:{value['name']}"].append(value.get("shape"))
    checked = 0
    for sizes in settings(PROGRAMS[name], answer):
        concrete = [[evaluate(size, sizes) for size in shape] for shape in shapes]
        for requirement in answer["requires"]:
            assert evaluate(requirement["condition"], sizes), (requirement, sizes)
        for label, true in true_shapes(text, concrete).items():
            said = {tuple(evaluate(size, sizes) for size in shape) for shape in stated[label]}
            assert said == true, (label, stated[label], sizes)
            checked += 1
    assert checked


def test_floor_division_of_a_size_that_may_be_negative_is_plain(tmp_path):
    answer = analyze(*export(PROGRAMS["floor_division"]), tmp_path)
    sizes = {size for value in answer["values"] for size in value["shape"] if isinstance(size, str)}
    assert sizes == {"h", "h//2", "(h + 3) % 4 + 1"}


def test_same_padding_gives_one_window_for_each_stride(tmp_path):
    answer = analyze(*export(PROGRAMS["conv_same_sparse"]), tmp_path)
    (conv,) = (op for op in answer["ops"] if op["op"] == "stablehlo.dynamic_conv")
    (result,) = (value for value in answer["values"] if value["line"] == conv["line"])
    assert result["shape"] == ["b", "(h + 2)//3", "(w + 3)//4", 8]
