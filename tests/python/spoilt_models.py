"""ONNX's own operator tests with one thing made wrong, and what two implementations raise for them.

As a script, it tries every test with every fault, and prints how often the two agree.
"""

import collections
import itertools
import random
from pathlib import Path

import onnx
import shaped
from onnx import TensorProto, helper, numpy_helper
from test_onnx_operators import run_all

OPERATOR_TESTS = sorted((Path(onnx.__file__).parent / "backend/test/data/node").glob("*/model.onnx"))
FLAGS = list(itertools.product((False, True), repeat=2))  # check_type, strict_mode
ELEMENT_TYPES = [
    TensorProto.BOOL, TensorProto.INT8, TensorProto.INT32, TensorProto.INT64, TensorProto.FLOAT,
    TensorProto.DOUBLE, TensorProto.BFLOAT16, TensorProto.STRING,
]  # fmt: skip


def tensor_type(value):
    kind = value.type
    while kind.WhichOneof("value") in ("sequence_type", "optional_type"):
        kind = getattr(kind, kind.WhichOneof("value")).elem_type
    return kind.tensor_type


def change_size(value, seeded):
    if dims := tensor_type(value).shape.dim:
        seeded.choice(dims).dim_value += 1


def change_rank(value, _):
    tensor_type(value).shape.dim.add(dim_value=2)


def change_element_type(value, seeded):
    kind = tensor_type(value)
    kind.elem_type = seeded.choice([each for each in ELEMENT_TYPES if each != kind.elem_type])


def change_to_name(value, seeded):
    if dims := tensor_type(value).shape.dim:
        seeded.choice(dims).dim_param = "n"


def change_kind(value, _):
    value.type.CopyFrom(helper.make_sequence_type_proto(value.type))


def outputs(model, _):
    return model.graph.output


def inputs(model, _):
    """The outputs lose their types, so that only the op itself can object."""
    for output in model.graph.output:
        output.ClearField("type")
    return model.graph.input


def value_infos(model, _):
    for output in model.graph.output:
        model.graph.value_info.append(output)
        model.graph.node.append(helper.make_node("Identity", [output.name], [output.name + "_copy"]))
        output.CopyFrom(helper.make_empty_tensor_value_info(output.name + "_copy"))
    return model.graph.value_info


def subgraph_values(model, _):
    graphs = [each.g for node in model.graph.node for each in node.attribute if each.HasField("g")]
    return [value for graph in graphs for value in (*graph.input, *graph.output) if value.HasField("type")]


def defaults(model, folder):
    """Inputs get the test's data as initializers."""
    tensors = [(i, value) for i, value in enumerate(model.graph.input) if value.type.HasField("tensor_type")]
    for i, value in tensors:
        data = numpy_helper.to_array(onnx.load_tensor(folder / f"test_data_set_0/input_{i}.pb"))
        model.graph.initializer.append(numpy_helper.from_array(data, value.name))
    return [value for _, value in tensors]


def outputs_after_defaults(model, folder):
    defaults(model, folder)
    return model.graph.output


def declared_initializers(model, folder):
    defaults(model, folder)
    names = {tensor.name for tensor in model.graph.initializer}
    for value in [value for value in model.graph.input if value.name in names]:
        model.graph.value_info.append(value)
        model.graph.input.remove(value)
    return model.graph.value_info


def declaration_fault(place, change):
    def spoil(model, folder, seeded):
        if values := place(model, folder):
            change(seeded.choice(values), seeded)
        return bool(values)

    return spoil


def no_opset(model, *_):
    model.opset_import[0].domain = "other"
    return True


def unknown_op(model, *_):
    model.graph.node[0].op_type = "Unheard"
    return True


PLACES = [outputs, inputs, value_infos, subgraph_values, defaults, outputs_after_defaults, declared_initializers]
CHANGES = [change_size, change_rank, change_element_type, change_to_name, change_kind]
FAULTS = {
    f"{place.__name__} {change.__name__}": declaration_fault(place, change) for place in PLACES for change in CHANGES
}
FAULTS |= {"nothing": lambda *_: True, "no_opset": no_opset, "unknown_op": unknown_op}
TRIALS = list(itertools.product(OPERATOR_TESTS, FAULTS))


def raised(infer_shapes, model, flags):
    try:
        infer_shapes(model, *flags)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, shaped.ShapedError, ValueError) as error:
        return type(error).__name__
    return None


def raised_by(infer_shapes):
    def run(trial):
        path, fault = trial
        model = onnx.load(path)
        is_tainted = FAULTS[fault](model, path.parent, random.Random(path.parent.name + fault))
        return [raised(infer_shapes, model, flags) for flags in FLAGS if is_tainted]

    return run


def compare(trials):
    """Yields the test, the fault, the flags, what ONNX raises and what the stand-in does. Some models crash ONNX."""
    outcomes = zip(trials, run_all(trials, raised_by(onnx.shape_inference.infer_shapes)))
    expected = {trial: theirs for trial, theirs in outcomes if isinstance(theirs, list) and theirs}
    for ((path, fault), theirs), ours in zip(expected.items(), run_all(list(expected), raised_by(shaped.infer_shapes))):
        for row in zip(FLAGS, theirs, ours if isinstance(ours, list) else itertools.repeat(ours)):
            yield path.parent.name, fault, *row


if __name__ == "__main__":
    rows = list(compare(TRIALS))
    for row in rows:
        if row[-2] != row[-1]:
            print(*row, sep="; ")
    for (flags, theirs, ours), count in sorted(collections.Counter(row[2:] for row in rows).items(), key=str):
        print(f"{count:7} with {flags}: onnx raises {theirs}, shaped {ours}")
