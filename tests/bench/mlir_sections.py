"""StableHLO beside its own parser and shape refinement, and the kernel analyses."""

import gzip
import json
import statistics
import sys
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import kernel_inputs
from report import Setup, duration, table, times
from timing import Client, call, daemon, library, race

sys.path.append(str(Path(__file__).parents[1] / "python"))


@dataclass(frozen=True)
class Export:
    file: Path
    shapes: dict[str, str]  # by argument, as --input takes them
    sizes: dict[str, int]  # the one setting that the peer refines for


def given_exports(folder: Path) -> Iterator[Export]:
    for line in gzip.decompress((folder / "cases.jsonl.gz").read_bytes()).splitlines():
        case = json.loads(line)
        shapes = dict(option.split("=", 1) for option in case["args"][1::2])
        yield Export(folder / case["file"], shapes, case["runs"][-1]["bind"])


def fresh_exports(setup: Setup) -> Iterator[Export]:
    from jax_programs import PROGRAMS
    from test_jax_exports import export

    for name in ("attention", "conv_gradient", "scan", "resize", "qr"):
        text, shapes = export(PROGRAMS[name])
        written = {f"arg{i}": ",".join(map(str, shape)) for i, shape in enumerate(shapes) if shape}
        symbols = compile(",".join(written.values()), name, "eval").co_names
        yield Export(setup.write(f"{name}.mlir", text.encode()), written, dict.fromkeys(symbols, 16))


def at_one_size(export: Export) -> str:
    from jax._src.interpreters import mlir
    from jaxlib.mlir import ir
    from test_jax_exports import fix_arguments

    with mlir.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(export.file.read_text())
        main = ir.SymbolTable(module.operation)["main"]
        shapes = [
            eval(f"[{export.shapes[f'arg{i}']}]", dict(export.sizes))
            if f"arg{i}" in export.shapes
            else argument.type.shape
            for i, argument in enumerate(main.arguments)
        ]
        fix_arguments(main, shapes)
        return str(module)


def compare(setup: Setup, title: str, exports: Iterator[Export]) -> None:
    from jax._src.interpreters import mlir
    from jaxlib.mlir import ir

    ratios = []

    def row(client: Client, export: Export) -> list[object]:
        text, options = at_one_size(export), [("input", f"{name}={shape}") for name, shape in export.shapes.items()]
        with mlir.make_ir_context(), library(setup.build, export.file, ["=".join(o) for o in options]) as ours:
            peer = call(lambda: mlir.refine_polymorphic_shapes(ir.Module.parse(text)))
            theirs, own, posted = race(
                peer, ours("answer"), client.posting(export.file, "?" + urllib.parse.urlencode(options))
            )
        ratios.append(theirs / own)
        return [export.file.stem, duration(theirs), duration(own), times(theirs / own), times(theirs / posted)]

    with daemon(setup.build) as port:
        client = Client(port)
        table(title, ["program", "peer", "shaped", "library", "HTTP"], (row(client, e) for e in exports))
    print(f"\n- library: geometric mean {times(statistics.geometric_mean(ratios))}, least {times(min(ratios))}")


def compare_making_static(setup: Setup, title: str, exports: Iterator[Export]) -> None:
    from jax._src.interpreters import mlir
    from jaxlib.mlir import ir

    ratios = []

    def row(export: Export) -> list[object]:
        text = at_one_size(export)
        options = [f"input={name}={shape}" for name, shape in export.shapes.items()]
        options += [f"bind={symbol}={size}" for symbol, size in export.sizes.items()]
        with mlir.make_ir_context(), library(setup.build, export.file, options) as ours:
            peer = call(lambda: str(mlir.refine_polymorphic_shapes(ir.Module.parse(text))))
            theirs, own = race(peer, ours("simplify"))
        ratios.append(theirs / own)
        return [export.file.stem, duration(theirs), duration(own), times(theirs / own)]

    table(title, ["program", "peer", "shaped", "library"], map(row, exports))
    print(f"\n- geometric mean {times(statistics.geometric_mean(ratios))}, least {times(min(ratios))}")


def static_stablehlo(setup: Setup) -> None:
    if setup.stablehlo_models:
        compare_making_static(setup, "StableHLO models, text to static text", given_exports(setup.stablehlo_models))
    compare_making_static(setup, "Fresh JAX exports, text to static text", fresh_exports(setup))


def stablehlo(setup: Setup) -> None:
    if setup.stablehlo_models:
        compare(setup, "StableHLO models", given_exports(setup.stablehlo_models))
    compare(setup, "Fresh JAX exports", fresh_exports(setup))


def kernels(setup: Setup) -> None:
    inputs = [(f"{n}-applies.mlir", kernel_inputs.stencil_chain(n), n) for n in (200, 2000, 20000)]
    inputs.append(("wave-attention.json", kernel_inputs.wave_attention(), 0))

    def row(name: str, source: bytes, applies: int) -> list[object]:
        with library(setup.build, setup.write(name, source)) as ours:
            (seconds,) = race(ours("answer"))
        return [name, duration(seconds), duration(seconds / applies) if applies else ""]

    table("Kernel graphs", ["input", "to answer", "an apply"], (row(*one) for one in inputs))

    def attention_row(file: Path, *options: str) -> list[object]:
        lines = file.read_bytes().count(b"\n")
        with library(setup.build, file, options) as ours:
            (seconds,) = race(ours("answer"))
        return [file.name, lines, duration(seconds), duration(seconds / lines)]

    here = Path(__file__).parent
    rows = [attention_row(file, "with=layouts") for file in sorted(here.glob("attention_*.ttgir"))]
    rows.append(attention_row(here.parents[1] / "examples" / "wave_attention.mlir"))
    rows.append(attention_row(setup.write("wave_unrolled.mlir", kernel_inputs.wave_unrolled(64))))
    table("Attention kernels", ["input", "lines", "to answer", "a line"], rows)
