"""`shaped simplify` beside ONNX Runtime's basic optimisation, which also reads and writes the file."""

from pathlib import Path

import onnx
import onnx_inputs
import onnxruntime
from onnx import TensorProto, helper
from onnx_sections import node_count
from report import Setup, duration, mebibytes, table, times
from timing import call, peak_memory, process, race


def exported_layers(count: int) -> bytes:
    """Each layer splits and joins heads by sizes that it reads from its input, as PyTorch exports it."""
    nodes = []
    for i in range(count):
        nodes += [
            helper.make_node("Shape", [f"x{i}"], [f"shape{i}"]),
            helper.make_node("Gather", [f"shape{i}", "leading"], [f"leading{i}"]),
            helper.make_node("Concat", [f"leading{i}", "heads"], [f"target{i}"], axis=0),
            helper.make_node("Reshape", [f"x{i}", f"target{i}"], [f"split{i}"]),
            helper.make_node("Softmax", [f"split{i}"], [f"mixed{i}"]),
            helper.make_node("Reshape", [f"mixed{i}", f"shape{i}"], [f"x{i + 1}"]),
        ]
    lists = [
        helper.make_tensor(name, TensorProto.INT64, [2], v) for name, v in (("leading", [0, 1]), ("heads", [4, 16]))
    ]
    return onnx_inputs.model_bytes(nodes, [onnx_inputs.tensor("x0", "batch", "seq", 64)], lists)


def with_weights(setup: Setup, file: Path) -> Path:
    """Weights that the model keeps in another file are put inside it, as zeros."""
    model = onnx.load(file, load_external_data=False)
    model.ir_version = min(model.ir_version, 10)
    attributes = (attribute.t for node in model.graph.node for attribute in node.attribute)
    for tensor in (*model.graph.initializer, *attributes):
        if tensor.data_location == TensorProto.EXTERNAL:
            size = helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
            for dim in tensor.dims:
                size *= dim
            tensor.raw_data = bytes(size)
            tensor.ClearField("data_location")
            tensor.ClearField("external_data")
    return setup.write(f"{file.stem}.onnx", model.SerializeToString())


def optimise(file: Path, output: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.optimized_model_filepath = str(output)
    onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])


def simplify(setup: Setup) -> None:
    theirs, ours = setup.scratch / "optimised.onnx", setup.scratch / "simplified.onnx"

    def command(file: Path) -> list[str | Path]:
        return [setup.program, "simplify", file, "--json", "-o", ours]

    def row(source: Path) -> list[object]:
        file = with_weights(setup, source)
        run = process(*command(file))

        def run_afresh(count: int) -> list[float]:
            """Replacing a file waits for the disk, which the peer does not."""
            seconds: list[float] = []
            for _ in range(count):
                ours.unlink(missing_ok=True)
                seconds += run(1)
            return seconds

        peer, own = race(call(lambda: optimise(file, theirs)), run_afresh, rounds=3, laps=1)
        counts = [node_count(each) for each in (file, theirs, ours)]
        return [file.stem, *counts, duration(peer), duration(own), times(peer / own)]

    generated = [setup.write(f"layers-{n}.onnx", exported_layers(n)) for n in (100, 1000)]
    header = ["model", "nodes", "the peer leaves", "shaped leaves", "peer", "shaped", "ratio"]
    table("Simplifying", header, map(row, [*setup.onnx_models, *generated]))
    heavy = setup.write("1-GiB-of-weights.onnx", onnx_inputs.heavy(2**30))
    print(f"\n- 1 GiB of weights: {mebibytes(peak_memory(*command(heavy)))} of memory")
