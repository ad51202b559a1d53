"""What `cost`, `sizes`, `diff` and `simplify` give. Each `json` is as `schemas/openapi.json` describes it."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from .answer import Json
from .expressions import Dim
from .tables import Row, Tabular, shape_text

if TYPE_CHECKING:
    from onnx import ModelProto


def _amount(dim: Dim) -> str:
    return f"{dim:,}" if isinstance(dim, int) else dim or "not known"


class Layer(NamedTuple):
    name: str
    op: str
    macs: Dim


@dataclass(frozen=True, repr=False)
class Cost(Tabular):
    """Each figure is a number, or a formula for `shaped.evaluate`."""

    json: Json

    @property
    def macs(self) -> Dim:
        macs: Dim = self.json["cost"]["macs"]
        return macs

    @property
    def weight_bytes(self) -> Dim:
        size: Dim = self.json["cost"]["weight_bytes"]
        return size

    @property
    def peak_bytes(self) -> Dim:
        size: Dim = self.json["cost"]["peak_bytes"]
        return size

    @property
    def uncounted(self) -> list[str]:
        """The ops whose work has no formula, and is not in `macs`."""
        return list(self.json["cost"]["uncounted"])

    @property
    def layers(self) -> list[Layer]:
        """Those that multiply and accumulate, largest first."""
        return [Layer(each["name"], each["op"], each["macs"]) for each in self.json["layers"]]

    @property
    def largest_fit(self) -> int | None:
        """With `fit` and `solve`: the largest size that fits. None if none does, or every one."""
        size: int | None = self.json.get("fit", {}).get("size")
        return size

    def _table(self) -> tuple[str, Row, list[Row]]:
        rows: list[Row] = [
            ("multiply-accumulates", _amount(self.macs)),
            ("weight bytes", _amount(self.weight_bytes)),
            ("peak bytes", _amount(self.peak_bytes)),
        ]
        if self.uncounted:
            rows.append(("ops not counted", ", ".join(self.uncounted)))
        if fit := self.json.get("fit"):
            size = "none" if not fit["fits"] else "any" if self.largest_fit is None else self.largest_fit
            rows.append((f"largest {fit['symbol']} that fits", size))
        return "Cost", ("of", "is"), rows


class Profile(NamedTuple):
    min: list[int]
    usual: list[int]
    max: list[int]


@dataclass(frozen=True, repr=False)
class Sizes(Tabular):
    json: Json

    @property
    def inputs(self) -> dict[str, Profile]:
        """Shapes at which the graph runs, consistent across the inputs."""
        return {each["name"]: Profile(each["min"], each["usual"], each["max"]) for each in self.json["inputs"]}

    @property
    def accepted(self) -> dict[str, str | None]:
        """Each symbol's accepted sizes in words; None where no description was proved."""
        return {each["name"]: (each["accepts"] or {}).get("text") for each in self.json["symbols"]}

    def _table(self) -> tuple[str, Row, list[Row]]:
        accepted = "; ".join(f"{name}: {text or 'not known'}" for name, text in self.accepted.items())
        rows: list[Row] = [(name, *map(shape_text, shapes)) for name, shapes in self.inputs.items()]
        return f"Sizes ({accepted})" if accepted else "Sizes", ("input", "min", "usual", "max"), rows


@dataclass(frozen=True, repr=False)
class Diff(Tabular):
    json: Json

    @property
    def verdict(self) -> Literal["compatible", "breaking", "unproved"]:
        verdict: Literal["compatible", "breaking", "unproved"] = self.json["verdict"]
        return verdict

    @property
    def is_compatible(self) -> bool:
        """Whether the new model is proved to suit every caller of the old."""
        return self.verdict == "compatible"

    @property
    def changes(self) -> list[Json]:
        return list(self.json["diagnostics"])

    def _table(self) -> tuple[str, Row, list[Row]]:
        return f"Diff: {self.verdict}", ("", "change"), [(each["severity"], each["message"]) for each in self.changes]


def _op_kinds(region: Json) -> Iterator[str]:
    for op in region.get("ops", []):
        yield op["op"]
        for inner in op.get("regions", []):
            yield from _op_kinds(inner)
    for part in (*region.get("functions", []), *region.get("blocks", [])):
        yield from _op_kinds(part)


@dataclass(frozen=True, repr=False)
class Simplified(Tabular):
    _result: bytes | Path
    _graphs: Callable[[], tuple[Json, Json]] = field(compare=False)  # before and after, without weights

    @property
    def content(self) -> bytes:
        """The file, in the original's format."""
        return self._result.read_bytes() if isinstance(self._result, Path) else self._result

    @functools.cached_property
    def model(self) -> ModelProto:
        """The same, for an ONNX model."""
        import onnx

        return onnx.load(self._result) if isinstance(self._result, Path) else onnx.load_from_string(self._result)

    @functools.cached_property
    def op_counts(self) -> dict[str, tuple[int, int]]:
        """How many ops of each kind there are, before and after."""
        before, after = (collections.Counter(_op_kinds(graph)) for graph in self._graphs())
        return {kind: (before[kind], after[kind]) for kind in before | after}

    def _table(self) -> tuple[str, Row, list[Row]]:
        counts = sorted(self.op_counts.items(), key=lambda item: item[1][1] - item[1][0])
        totals = [sum(pair[side] for _, pair in counts) for side in (0, 1)]
        rows: list[Row] = [(kind, before, after) for kind, (before, after) in counts if before != after]
        return f"Simplified: {totals[0]} ops to {totals[1]}", ("op", "before", "after"), rows
