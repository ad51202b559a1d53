"""An analysis's answer, as `schemas/answer.schema.json` describes it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .expressions import Dim, evaluate

Json = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    json: Json

    @property
    def ok(self) -> bool:
        return bool(self.json["ok"])

    @property
    def errors(self) -> list[Json]:
        return [each for each in self.json["diagnostics"] if each["severity"] == "error"]

    @property
    def requires(self) -> list[str]:
        return [each["condition"] for each in self.json["requires"]]

    @functools.cached_property
    def _values(self) -> dict[str, list[Json]]:
        by_name: dict[str, list[Json]] = {}
        for value in self.json["values"]:
            by_name.setdefault(value["name"], []).append(value)
        return by_name

    def value(self, name: str, *, scope: str | None = None, line: int | None = None) -> Json:
        """The value of this name. Where several have it, the one with no scope, unless `scope` or `line` picks."""
        found = [each for each in self._values.get(name, []) if line in (None, each.get("line"))]
        in_scope = [each for each in found if each.get("scope") == scope]
        if in_scope or scope is not None:
            found = in_scope
        if len(found) > 1:
            raise KeyError(f"{len(found)} values are named {name}: choose one with `scope` or `line`")
        if not found:
            raise KeyError(f"no value is named {name}")
        return found[0]

    def shape(self, name: str) -> list[Dim] | None:
        """None if the rank is unknown, or the value is no tensor."""
        shape: list[Dim] | None = self.value(name).get("shape")
        return shape

    def sizes(self, name: str, symbols: Mapping[str, int]) -> list[int | None] | None:
        """The shape at these numbers. It is the true one only if nothing is `unmet` at them."""
        shape = self.shape(name)
        return None if shape is None else [evaluate(dim, symbols) for dim in shape]

    def unmet(self, symbols: Mapping[str, int]) -> list[str]:
        """The bounds of symbols, the requirements and the assumptions that these numbers break."""
        bounds = [
            f"{symbol['name']} {relation} {symbol[end]}"
            for symbol in self.json["symbols"]
            for end, relation in (("min", ">="), ("max", "<="))
            if symbol.get(end) is not None
        ]
        conditions = bounds + self.requires + [each["condition"] for each in self.json["assumes"]]
        return [condition for condition in dict.fromkeys(conditions) if _is_broken(condition, symbols)]


def _is_broken(condition: str, symbols: Mapping[str, int]) -> bool:
    try:
        return evaluate(condition, symbols) is False
    except ZeroDivisionError:
        return True
