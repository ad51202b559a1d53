"""Exact symbolic shapes for ONNX, MLIR and JSON graphs, from the `shaped` program or its daemon.

>>> answer = shaped.analyze("attention.json")
>>> answer.shape("keys")
['batch', 2, 'past + seq', 12]
>>> answer.sizes("keys", {"batch": 1, "past": 7, "seq": 3})
[1, 2, 10, 12]
"""

from .answer import Answer
from .client import Client, ShapedError
from .daemon import Daemon, Document
from .expressions import Dim, evaluate
from .program import Program
from .request import Model, Options
from .shortcuts import analyze, connect, infer_shapes

__all__ = [
    "Answer",
    "Client",
    "Daemon",
    "Dim",
    "Document",
    "Model",
    "Options",
    "Program",
    "ShapedError",
    "analyze",
    "connect",
    "evaluate",
    "infer_shapes",
]
