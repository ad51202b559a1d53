"""Compares shaped with Triton itself: layouts, conversions, what its verifier refuses, and compiled kernels.

    python tests/triton/differential.py build/shaped [--rounds 300] [--seed 0]

It needs Triton 3.6 and no GPU; docs/triton.md says how to install it. The exit status is 1 if the two differ.
"""

import argparse
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import kernels
from random_types import Generator, tensor
from triton._C.libtriton import amd, gluon_ir, ir, nvidia

Layout = dict[str, list[list[int]]]
LEVELS = ("register", "lane", "warp", "block")


def isolated(work: Callable[[], Any]) -> Any:
    """Runs it in a child, because Triton aborts on some inputs. None if it did, or raised."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            with open(writer, "wb") as pipe:
                pipe.write(pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        result = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(result) if result else None


def span(bases: list[list[int]], rank: int) -> list[tuple[int, ...]]:
    elements = [(0,) * rank]
    for basis in bases:
        elements += [tuple(a ^ b for a, b in zip(element, basis)) for element in elements]
    return elements


def conversion(source: Layout, target: Layout, rank: int) -> str:
    """By listing the elements of every thread and of every warp."""

    def holdings(layout: Layout, inner: int) -> list[set[tuple[int, ...]]]:
        own = [basis for level in LEVELS[:inner] for basis in layout[level]]
        elements = span(own + [basis for level in LEVELS[inner:] for basis in layout[level]], rank)
        return [set(elements[i : i + (1 << len(own))]) for i in range(0, len(elements), 1 << len(own))]

    for inner, name in [(1, "none" if source == target else "registers"), (2, "lanes")]:
        if all(needed <= held for held, needed in zip(holdings(source, inner), holdings(target, inner))):
            return name
    return "shared"


class Comparison:
    def __init__(self, shaped: str, folder: Path) -> None:
        self.shaped, self.folder = shaped, folder
        self.counts: Counter[str] = Counter()
        self.context = ir.context()
        for dialects in (ir, nvidia, amd):
            dialects.load_dialects(self.context)

    def write(self, text: str) -> str:
        (self.folder / "module.ttgir").write_text(text)
        return str(self.folder / "module.ttgir")

    def ours(self, text: str) -> dict[str, Any]:
        command = [self.shaped, "analyze", self.write(text), "--with", "layouts", "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)

    def accepts(self, text: str) -> bool:
        try:
            return ir.parse_mlir_module(self.write(text), self.context).verify()
        except RuntimeError:
            return False

    def layout(self, type_text: str, aliases: str = "") -> Layout:
        text = f"{aliases}\nmodule {{ tt.func @f(%a: {type_text}) {{ tt.return }} }}"
        module = ir.parse_mlir_module(self.write(text), self.context)
        builder = gluon_ir.GluonOpBuilder(self.context)
        encoding = builder.get_gluon_layout_from_tensor(module.get_function("f").args(0))._to_ir(builder)
        linear = builder.to_linear_layout(encoding, [int(size) for size in re.findall(r"(\d+)x", type_text)])
        return dict(zip(LEVELS, (linear.reg_bases, linear.lane_bases, linear.warp_bases, linear.block_bases)))

    def compare(self, what: str, ours: object, theirs: object, text: str) -> None:
        self.counts[what if theirs is not None else f"{what} (Triton aborts)"] += 1
        if theirs is not None and ours != theirs:
            self.counts["DIFFERENCES"] += 1
            print(f"{what}: shaped gives {ours}, and Triton {theirs}, for\n{text}\n")

    def compare_types(self, types: list[str], aliases: str = "") -> None:
        arguments = ",\n".join(f"%v{i}: {text}" for i, text in enumerate(types))
        values = self.ours(f"{aliases}\ntt.func @f({arguments}) {{ tt.return }}")["values"]
        layouts = isolated(lambda: [self.layout(text, aliases) for text in types])
        for i, text in enumerate(types):
            theirs = layouts[i] if layouts else isolated(partial(self.layout, text, aliases))
            self.compare("layout", values[i]["layout"], theirs, text)

    def compare_conversion(self, generator: Generator) -> None:
        shape = generator.sizes(2, generator.pick([2, 5, 8]))
        source, target = (tensor(shape, generator.encoding(2)) for _ in range(2))
        text = f"tt.func @f(%a: {source}) {{\n%b = ttg.convert_layout %a : {source} -> {target}\ntt.return\n}}"
        theirs = isolated(lambda: conversion(self.layout(source), self.layout(target), 2))
        self.compare("conversion", self.ours(text)["ops"][0].get("conversion"), theirs, text)

    def compare_verdict(self, generator: Generator) -> None:
        body = isolated(lambda: generator.function(lambda shape, encoding: self.layout(tensor(shape, encoding))))
        if body:
            text = generator.launch.module(body)
            theirs = isolated(lambda: self.accepts(text))
            self.compare("valid op" if theirs else "invalid op", self.ours(text)["ok"], theirs, text)

    def compare_kernel(self, name: str, text: str | None) -> None:
        if text is None:
            self.counts["kernel (Triton does not compile it)"] += 1
            return
        answer = self.ours(text)
        self.compare("kernel", [diagnostic["message"] for diagnostic in answer["diagnostics"]], [], name)
        self.compare(
            "kernel's tensors without a layout", sum(v.get("layout", 0) is None for v in answer["values"]), 0, name
        )
        types = sorted(set(re.findall(r"tensor<[\dx]+\w+, #(?:\w+|ttg\.\w+<\{(?:[^{}]|\{[^{}]*\})*\}>)>", text)))
        self.compare_types(types, "\n".join(re.findall(r"^#.*", text, re.MULTILINE)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaped")
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--targets", nargs="*", default=list(kernels.TARGETS), choices=list(kernels.TARGETS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(arguments.shaped, Path(folder))
        for seed in range(arguments.seed, arguments.seed + arguments.rounds):
            generator = Generator(seed)
            comparison.compare_types([generator.tensor(generator.pick([1, 2, 2, 3])) for _ in range(10)])
            comparison.compare_conversion(generator)
            comparison.compare_verdict(generator)
        for target in arguments.targets:
            for kernel in kernels.KERNELS:
                for m, n, options in kernels.settings():
                    text = isolated(partial(kernels.ttgir, kernel, target, m, n, **options))
                    comparison.compare_kernel(f"{kernel.__name__} {m}x{n} on {target}", text)
    for what, count in sorted(comparison.counts.items()):
        print(f"{count:7} {what}")
    return int(comparison.counts["DIFFERENCES"] > 0)


if __name__ == "__main__":
    sys.exit(main())
