"""Generated ONNX models, in shapes that exported ones do not have."""

import onnx
from onnx import TensorProto, helper


def tensor(name: str, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def model_bytes(
    nodes: list[onnx.NodeProto], inputs: list[onnx.ValueInfoProto], weights: list[TensorProto] | None = None
) -> bytes:
    output = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "generated", inputs, [output], weights)
    return bytes(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]).SerializeToString())


def deep(count: int) -> bytes:
    """One chain."""
    steps = [("MatMul", ["w"]), ("Add", ["x0"]), ("Relu", []), ("Softmax", [])]
    nodes = [
        helper.make_node(steps[i % 4][0], [f"x{i}", *steps[i % 4][1]], [f"x{i + 1}"], f"n{i}") for i in range(count)
    ]
    return model_bytes(nodes, [tensor("x0", "batch", "seq", 64), tensor("w", 64, 64)])


def wide(count: int) -> bytes:
    """Branches side by side, joined by one op."""
    nodes = [helper.make_node("Relu", ["x"], [f"y{i}"], f"n{i}") for i in range(count)]
    nodes.append(helper.make_node("Concat", [f"y{i}" for i in range(count)], ["all"], axis=1))
    return model_bytes(nodes, [tensor("x", "batch", "seq", 64)])


def many_symbols(count: int) -> bytes:
    """A small network for each input, and each input with sizes of its own."""
    nodes = []
    for i in range(count):
        nodes += [
            helper.make_node("Conv", [f"x{i}", "w"], [f"c{i}"], strides=[2]),
            helper.make_node("Relu", [f"c{i}"], [f"r{i}"]),
            helper.make_node("MaxPool", [f"r{i}"], [f"p{i}"], kernel_shape=[2], strides=[2]),
            helper.make_node("GlobalAveragePool", [f"p{i}"], [f"g{i}"]),
        ]
    nodes.append(helper.make_node("Concat", [f"g{i}" for i in range(count)], ["all"], axis=2))
    return model_bytes(nodes, [tensor("w", 8, 4, 3), *(tensor(f"x{i}", "batch", 4, f"n{i}") for i in range(count))])


def ten_ops() -> bytes:
    return deep(10)


def heavy(size: int) -> bytes:
    """Weights of this many bytes, inside the file."""
    side, nodes, weights = 2048, [], []
    zeros = bytes(4 * side * side)
    for i in range(size // len(zeros)):
        weights.append(helper.make_tensor(f"w{i}", TensorProto.FLOAT, [side, side], zeros, raw=True))
        nodes.append(helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"x{i + 1}"]))
    return model_bytes(nodes, [tensor("x0", "batch", side)], weights)


def repeated(source: bytes, count: int) -> bytes:
    """The model's ops and weights so many times over, on the same inputs."""
    model = onnx.load_from_string(source)
    copies = [onnx.compose.add_prefix_graph(model.graph, f"{i}", rename_inputs=False) for i in range(1, count)]
    for copy in copies:
        model.graph.node.extend(copy.node)
        model.graph.initializer.extend(copy.initializer)
    return bytes(model.SerializeToString())
