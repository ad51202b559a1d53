"""Functions that pick their own client. Each is that client's method of the same name."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from .answer import Answer
from .client import Client
from .daemon import Daemon
from .library import Library
from .program import Program
from .request import Model, Options
from .results import Cost, Diff, Simplified, Sizes

if TYPE_CHECKING:
    from typing_extensions import Unpack


def connect() -> Client:
    """The daemon at $SHAPED_URL, else the program at $SHAPED, else the library in this process."""
    if url := os.environ.get("SHAPED_URL"):
        return Daemon(url)
    return Program() if os.environ.get("SHAPED") else Library()


def analyze(model: Model, **options: Unpack[Options]) -> Answer:
    return connect().analyze(model, **options)


def simplify(model: Model, output: str | os.PathLike[str] | None = None, **options: Unpack[Options]) -> Simplified:
    return connect().simplify(model, output, **options)


def cost(model: Model, fit: int | str | None = None, solve: str | None = None, **options: Unpack[Options]) -> Cost:
    return connect().cost(model, fit, solve, **options)


def sizes(model: Model, ranges: Mapping[str, Sequence[int]] | None = None, **options: Unpack[Options]) -> Sizes:
    return connect().sizes(model, ranges, **options)


def diff(old: Model, new: Model, **options: Unpack[Options]) -> Diff:
    return connect().diff(old, new, **options)
