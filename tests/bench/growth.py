"""How time grows with a graph's size, in families that are hard on the size algebra."""

from growth_inputs import FAMILIES
from onnx_sections import peer
from report import Setup, duration, table, times
from timing import library, race

COUNTS = (100, 1000, 10_000)


def growth(setup: Setup) -> None:
    def row(family: str) -> list[object]:
        cells: list[object] = [family]
        for count in COUNTS:
            file, plain = (setup.write(f"{name}.onnx", FAMILIES[name](count)) for name in (family, "relus"))
            with library(setup.build, file) as ours, library(setup.build, plain) as relus:
                own, base, theirs = race(ours("answer"), relus("answer"), peer(file), rounds=3, laps=1)
            cells.append(duration(own / count))
        return [*cells, times(own / base), times(theirs / own)]

    columns = ["family", *(f"an op, of {count:,}" for count in COUNTS), "over Relus", "peer over shaped"]
    table("Growth (ratios at the largest size)", columns, map(row, FAMILIES))
