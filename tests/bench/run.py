"""Times shaped beside its peers, interleaved in one run, and prints ratios of medians."""

import argparse
import contextlib
import tempfile
from pathlib import Path

import cost_sections
import editor
import feature_sections
import growth
import mlir_sections
import onnx_sections
import python_sections
import service_sections
import simplify_sections
import stored_sections
from report import Setup

SECTIONS = {
    "models": onnx_sections.models,
    "light": onnx_sections.light,
    "generated": onnx_sections.generated,
    "growth": growth.growth,
    "python": python_sections.python,
    "command-line": onnx_sections.command_line,
    "stablehlo": mlir_sections.stablehlo,
    "static-stablehlo": mlir_sections.static_stablehlo,
    "stored": stored_sections.stored,
    "kernels": mlir_sections.kernels,
    "stages": onnx_sections.stages,
    "features": feature_sections.features,
    "cost": cost_sections.cost,
    "simplify": simplify_sections.simplify,
    "memory": onnx_sections.memory,
    "editing": editor.editing,
    "throughput": service_sections.throughput,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--onnx", type=Path, help="a folder of .onnx models")
    parser.add_argument("--stablehlo", type=Path, help="a folder of JAX exports with cases.jsonl.gz")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no section is named {', '.join(unknown)}")
    models = sorted(args.onnx.resolve().glob("*.onnx")) if args.onnx else []
    build, stablehlo = args.build.resolve(), args.stablehlo and args.stablehlo.resolve()
    # ONNX Runtime's script leaves files in the working directory when it fails.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        setup = Setup(build, Path(scratch), models, stablehlo)
        for name in args.sections or SECTIONS:
            SECTIONS[name](setup)


if __name__ == "__main__":
    main()
