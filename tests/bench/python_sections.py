"""The Python package, from ModelProto to ModelProto, beside ONNX's and ONNX Runtime's functions."""

import contextlib
import math
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import onnx
import onnx_inputs
import shaped
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference
from report import Setup, duration, mebibytes, table, times
from timing import call, peak_memory, race


def with_weights(file: Path) -> onnx.ModelProto:
    """Weights that the file leaves out are filled with zeros."""
    model = onnx.load(file, load_external_data=False)
    for tensor in onnx.external_data_helper._get_all_tensors(model):
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            tensor.ClearField("data_location")
            tensor.ClearField("external_data")
            item_size = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
            tensor.raw_data = bytes(math.prod(tensor.dims) * item_size)
    return model


def compare(model: onnx.ModelProto) -> tuple[float, float, float | None]:
    """Seconds for shaped, for onnx, and for ONNX Runtime's script if that finishes."""
    ours = call(lambda: shaped.infer_shapes(model))
    own, theirs = race(ours, call(lambda: onnx.shape_inference.infer_shapes(model, data_prop=True)), rounds=3, laps=3)
    with contextlib.suppress(Exception):
        return own, theirs, call(lambda: SymbolicShapeInference.infer_shapes(model, auto_merge=True))(1)[0]
    return own, theirs, None


def python(setup: Setup) -> None:
    ratios: dict[str, list[float]] = {"onnx": [], "ONNX Runtime's script": []}

    def rows() -> Iterator[list[object]]:
        for file in setup.onnx_models or [setup.write("deep.onnx", onnx_inputs.deep(7000))]:
            model = with_weights(file)
            own, *peers = compare(model)
            for found, seconds in zip(ratios.values(), peers):
                found += [seconds / own] if seconds else []
            shown = [times(seconds / own) if seconds else "fails" for seconds in peers]
            yield [file.stem, len(model.graph.node), mebibytes(model.ByteSize()), duration(own), *shown]

    table("Python", ["model", "nodes", "size", "shaped", *ratios], rows())
    print()
    for peer, found in ratios.items():
        if found:
            mean = statistics.geometric_mean(found)
            print(f"- {peer}, {len(found)} models: geometric mean {times(mean)}, least {times(min(found))}")

    heavy = setup.write("heavy.onnx", onnx_inputs.heavy(1 << 30))
    code = "import shaped, sys; shaped.infer_shapes_path(*sys.argv[1:])"
    peak = peak_memory(sys.executable, "-c", code, heavy, setup.scratch / "inferred.onnx")
    print(f"- infer_shapes_path on 1 GiB: {mebibytes(peak)} at most")
