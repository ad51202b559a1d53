"""Exact symbolic shapes for ONNX, MLIR and JSON graphs.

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
from .library import Library
from .program import Program
from .request import Model, Options
from .results import Cost, Diff, Layer, Profile, Simplified, Sizes
from .shortcuts import analyze, connect, cost, diff, simplify, sizes
from .stand_ins import SymbolicShapeInference, infer_shapes, infer_shapes_path

__all__ = [
    "Answer",
    "Client",
    "Cost",
    "Daemon",
    "Diff",
    "Dim",
    "Document",
    "Layer",
    "Library",
    "Model",
    "Options",
    "Profile",
    "Program",
    "ShapedError",
    "Simplified",
    "Sizes",
    "SymbolicShapeInference",
    "analyze",
    "connect",
    "cost",
    "diff",
    "evaluate",
    "infer_shapes",
    "infer_shapes_path",
    "simplify",
    "sizes",
]
