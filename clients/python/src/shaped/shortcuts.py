"""Functions that pick their own client."""

import os
from typing import TYPE_CHECKING, Unpack

from .answer import Answer
from .client import Client
from .daemon import Daemon
from .program import Program
from .request import Model, Options, source_of

if TYPE_CHECKING:
    from onnx import ModelProto


def connect() -> Client:
    """The daemon at $SHAPED_URL if that is set, and else the local program."""
    url = os.environ.get("SHAPED_URL")
    return Daemon(url) if url else Program()


def analyze(model: Model, **options: Unpack[Options]) -> Answer:
    return connect().analyze(model, **options)


def infer_shapes(
    model: Model,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    **options: Unpack[Options],
) -> "ModelProto":
    """Stands in for `onnx.shape_inference.infer_shapes`: a copy of the model with its `value_info` filled in.

    Values are always propagated, whatever `data_prop` says. With `strict_mode` or `check_type`, a model with
    errors raises ONNX's own InferenceError.
    """
    import onnx  # the caller has it; the rest of this package does without

    client = connect()
    options["format"] = "onnx"
    content = source_of(model, "onnx").content
    if strict_mode or check_type:
        if errors := client.analyze(content, **options).errors:
            raise onnx.shape_inference.InferenceError("\n".join(error["message"] for error in errors))
    return onnx.load_model_from_string(client.annotate(content, **options))
