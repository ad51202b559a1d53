"""An analysis's answer, as `schemas/answer.schema.json` describes it."""

import functools
from collections.abc import Mapping
from typing import Any

from .expressions import Dim, evaluate
from .tables import Row, Tabular, shape_text

Json = dict[str, Any]


class Answer(Tabular):
    def __init__(self, json: Json) -> None:
        self._json = json

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and self.json == other.json

    @property
    def json(self) -> Json:
        return self._json

    @property
    def ok(self) -> bool:
        return bool(self.json["ok"])

    @property
    def errors(self) -> list[Json]:
        return [] if self.ok else [each for each in self.json["diagnostics"] if each["severity"] == "error"]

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

    def _findings(self) -> list[tuple[bool, str, str]]:
        """For each diagnostic: whether it is an error, its code and its message."""
        return [(each["severity"] == "error", each["code"], each["message"]) for each in self.json["diagnostics"]]

    def _table(self) -> tuple[str, Row, list[Row]]:
        rows: list[Row] = [("error", each["code"], each["message"]) for each in self.errors]
        rows += [("requires", "", condition) for condition in self.requires]
        for role in ("input", "output"):
            rows += [(role, each["name"], _type_text(each)) for each in self.json.get(f"{role}s", [])]
        return f"Answer: {len(self.json['values'])} values", ("", "name", "is"), rows


def _type_text(value: Json) -> str:
    return value.get("type") or f"{value['dtype'] or '?'}{shape_text(value['shape'])}"


def _is_broken(condition: str, symbols: Mapping[str, int]) -> bool:
    try:
        return evaluate(condition, symbols) is False
    except ZeroDivisionError:
        return True
