"""Runs StableHLO text in XLA, to compare a simplified program with its original."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax._src import compiler, xla_bridge
from jax._src.interpreters import mlir
from jax._src.lib import xla_client
from jaxlib.mlir import ir
from test_jax_exports import fix_arguments, ops_in

SHAPED = os.environ.get("SHAPED", "build/shaped")
DTYPES = {"i1": "bool", "bf16": jax.numpy.bfloat16, "complex<f32>": "complex64", "complex<f64>": "complex128"}
Arrays = Sequence[Any]


def simplify(text: str, folder: Path, *options: str) -> str:
    """Also checks that the result verifies, and that simplifying it again changes nothing."""

    def once(source: str, *given: str) -> str:
        (folder / "in.mlir").write_text(source)
        command = [SHAPED, "simplify", str(folder / "in.mlir"), "-o", str(folder / "out.mlir"), *given]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return (folder / "out.mlir").read_bytes().decode()

    result = once(text, *options)
    assert once(result) == result
    with mlir.make_ir_context():
        ir.Module.parse(result).operation.verify()
    return result


def size_options(arguments: Arrays) -> list[str]:
    return [f"--input=arg{i}={','.join(map(str, a.shape))}" for i, a in enumerate(arguments) if a.shape]


def main_of(module: Any) -> Any:
    return ir.SymbolTable(module.operation)["main"]


def random_arguments(text: str, shapes: Sequence[Sequence[int] | None]) -> Arrays:
    """A shape of None is the one that the text writes."""
    generator = np.random.default_rng(0)

    def argument(type: Any, shape: Sequence[int] | None) -> Any:
        name = str(type.element_type)
        dtype = DTYPES.get(name) or name.replace("f", "float").replace("i", "int")
        size = type.shape if shape is None else shape
        return np.asarray(generator.uniform(-0.5, 0.5, size) if "f" in name else generator.integers(0, 2, size), dtype)

    with mlir.make_ir_context():
        module = ir.Module.parse(text)
        return [argument(a.type, shape) for a, shape in zip(main_of(module).arguments, shapes, strict=True)]


def refine(text: str, arguments: Arrays) -> str:
    """By StableHLO's own passes, which raise an error if an assertion fails or a `?` is left."""
    with mlir.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        fix_arguments(main_of(module), [a.shape for a in arguments])
        return str(mlir.refine_polymorphic_shapes(module))


def run(text: str, arguments: Arrays) -> Arrays:
    jax._src.lib.lapack._lapack.initialize()
    backend = xla_bridge.get_backend("cpu")
    options = compiler.get_compile_options(num_replicas=1, num_partitions=1)
    options.executable_build_options.debug_options.xla_backend_optimization_level = 0
    options.executable_build_options.use_shardy_partitioner = "sdy." in text
    devices = xla_client.DeviceList(tuple(backend.devices()[:1]))
    with jax.enable_x64():
        executable = backend.compile_and_load(text, devices, options)
        return [np.asarray(result) for result in executable.execute([jax.device_put(a) for a in arguments])]


def assert_same(results: Arrays, expected: Arrays) -> None:
    """XLA may fuse the two programs differently, and so round floats differently."""
    for result, wanted in zip(results, expected, strict=True):
        assert (result.shape, result.dtype) == (wanted.shape, wanted.dtype)
        if wanted.dtype.kind in "iub":
            np.testing.assert_array_equal(result, wanted)
        else:
            np.testing.assert_allclose(result.astype("complex128"), wanted.astype("complex128"), rtol=1e-4, atol=1e-5)


def assert_static(text: str) -> None:
    dynamic = ("dynamic_broadcast_in_dim", "dynamic_reshape", "dynamic_iota", "real_dynamic_slice", "dynamic_pad")
    dynamic += ("dynamic_gather", "dynamic_conv", "get_dimension_size")
    for mark in (*(f"stablehlo.{name}" for name in dynamic), "?x", "@stablehlo.", "shape_assertion", "shape_operands"):
        assert not [line for line in text.splitlines() if mark in line and not line.startswith("#loc")], mark


def ops_in_loops(text: str) -> list[list[str]]:
    """For each loop, outer ones first: the ops directly in its body, but for the last."""
    with mlir.make_ir_context():
        module = ir.Module.parse(text)
        loops = [op for op in ops_in(module.operation) if op.name == "stablehlo.while"]
        return [[op.operation.name.split(".")[1] for op in list(loop.regions[1].blocks[0])[:-1]] for loop in loops]


def generic_form(text: str) -> str:
    with mlir.make_ir_context():
        return str(ir.Module.parse(text).operation.get_asm(print_generic_op_form=True))
