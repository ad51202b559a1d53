"""Functions that take the place of ONNX's and ONNX Runtime's own. Only these import `onnx`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from .answer import Answer
from .client import Client
from .request import Model, Options, Protobuf
from .shortcuts import connect
from .weights import transformed

if TYPE_CHECKING:
    from onnx import ModelProto
    from typing_extensions import Unpack


def _raise_as_onnx_does(answer: Answer, check_type: bool, strict_mode: bool) -> None:
    from onnx.shape_inference import InferenceError

    if messages := [message for is_error, _, message in answer._findings() if is_error]:
        raise InferenceError("\n".join(messages))


def _annotated(client: Client, model: Model, check_type: bool, strict_mode: bool, options: Options) -> bytes:
    if check_type or strict_mode:
        _raise_as_onnx_does(client.analyze(model, **options), check_type, strict_mode)
    return client.annotate(model, **options)


def infer_shapes(
    model: Model,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    **options: Unpack[Options],
) -> ModelProto:
    """Stands in for `onnx.shape_inference.infer_shapes`: a copy of the model with its `value_info` filled in.

    Values are always propagated, whatever `data_prop` says.
    """
    import onnx

    client = connect()
    options["format"] = "onnx"
    if isinstance(model, onnx.ModelProto):
        return transformed(model, lambda content: _annotated(client, content, check_type, strict_mode, options))
    return onnx.load_model_from_string(_annotated(client, model, check_type, strict_mode, options))


def infer_shapes_path(
    model_path: str | os.PathLike[str],
    output_path: str | os.PathLike[str] = "",
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    **options: Unpack[Options],
) -> None:
    """Stands in for `onnx.shape_inference.infer_shapes_path`. With no `output_path`, it replaces the model."""
    if isinstance(model_path, Protobuf):
        raise TypeError("infer_shapes_path takes a path; for a ModelProto, call infer_shapes")
    client = connect()
    options["format"] = "onnx"
    if check_type or strict_mode:
        _raise_as_onnx_does(client.analyze(model_path, **options), check_type, strict_mode)
    client._save("annotate", model_path, options, Path(output_path or model_path))


class SymbolicShapeInference:
    """Stands in for the class of this name in `onnxruntime.tools.symbolic_shape_infer`."""

    @staticmethod
    def infer_shapes(
        in_mp: ModelProto,
        int_max: int = 2**31 - 1,
        auto_merge: bool = False,
        guess_output_rank: bool = False,
        verbose: int = 0,
    ) -> ModelProto:
        """The other arguments steer that script's guesses. Nothing is guessed here, so they change nothing."""
        return infer_shapes(in_mp, freeze_initializers=False)
