"""Small ONNX models, and the program under test, for the tests of reading and writing files."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

SHAPED = os.environ.get("SHAPED", str(Path(__file__).parents[2] / "build" / "shaped"))
HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1, "my": 1]>'


def parse(text):
    """ONNX's text form, in which an input's dimension may also be an expression in backticks."""
    parts = text.split("`")
    expressions = {f"expression{i}": parts[i] for i in range(1, len(parts), 2)}
    parts[1::2] = expressions
    model = onnx.parser.parse_model(HEADER + "".join(parts))
    for value in model.graph.input:
        for dim in value.type.tensor_type.shape.dim:
            if dim.dim_param in expressions:
                dim.dim_param = expressions[dim.dim_param]
    return model


def save(model, path):
    path.write_bytes(model.SerializeToString())
    return path


def shaped(*arguments, status=0):
    done = subprocess.run([SHAPED, *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == status, done.stderr or done.stdout
    return done


def refusal(*arguments):
    return shaped(*arguments, status=2).stderr.decode()


def analyze(path, *options):
    return json.loads(shaped("analyze", path, "--json", *options).stdout)


def shapes(answer):
    return {value["name"]: value.get("shape") for value in answer["values"]}


def run(model, feeds):
    """Runs a model's path or bytes in ONNX Runtime, on those of the feeds that it takes."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {each.name: feeds[each.name] for each in session.get_inputs()})


def floats(*shape):
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def store_externally(tensor, location, offset=0):
    """Returns the bytes that the caller is to put there."""
    data = onnx.numpy_helper.to_array(tensor).tobytes()
    tensor.CopyFrom(onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type))
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, "offset": offset, "length": len(data)}.items():
        tensor.external_data.add(key=key, value=str(value))
    return data
