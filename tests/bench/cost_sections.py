"""What cost and diff add to a plain analysis."""

from pathlib import Path

from onnx_sections import largest, largest_mlir
from report import Setup, duration, table, times
from timing import library, race


def cost(setup: Setup) -> None:
    def row(file: Path) -> list[object]:
        with library(setup.build, file) as plain, library(setup.build, file, ["with=cost"]) as costed:
            base, *others = race(plain("answer"), costed("answer"), costed("cost"), costed("diff"))
        return [file.stem, duration(base), *(times(seconds / base) for seconds in others)]

    header = ["model", "one analysis", "`--with cost`", "`cost`", "`diff` with a lock file"]
    table("Cost and diff", header, map(row, [*(setup.onnx_models or [largest(setup)]), largest_mlir(setup)]))
