"""Families of ONNX graphs that are hard on the size algebra. Each makes about as many ops as it is asked for."""

from collections.abc import Callable, Sequence
from typing import Any

import onnx
from onnx import TensorProto, helper

Size = int | str | None


class Graph:
    """Ops in order. Names are numbered across a graph and its regions."""

    def __init__(self, outer: "Graph | None" = None) -> None:
        self.top: Graph = outer.top if outer else self
        self.nodes: list[onnx.NodeProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.constants: dict[str, TensorProto] = {}
        self.count = 0

    def input(self, *shape: Size, dtype: int = TensorProto.FLOAT) -> str:
        name = f"x{len(self.inputs)}" + ("" if self.top is self else f"_{self.top.count}")
        self.inputs.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def integers(self, value: int | list[int]) -> str:
        name, items = f"c{value}", value if isinstance(value, list) else [value]
        if name not in self.top.constants:
            shape = [len(items)] if items is value else []
            self.top.constants[name] = helper.make_tensor(name, TensorProto.INT64, shape, items)
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.top.count += 1
        self.nodes.append(helper.make_node(kind, inputs, [f"v{self.top.count}"], **attributes))
        return f"v{self.top.count}"

    def size(self, value: str, axis: int) -> str:
        return self.op("Shape", value, start=axis, end=axis + 1)

    def slice(self, value: str, start: int, end: int | str, step: int = 1) -> str:
        """Along axis 0."""
        last = end if isinstance(end, str) else self.integers([end])
        return self.op("Slice", value, self.integers([start]), last, self.integers([0]), self.integers([step]))

    def proto(self, *outputs: str) -> onnx.GraphProto:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        return helper.make_graph(self.nodes, "g", self.inputs, results, list(self.constants.values()))

    def choose(self, condition: str, then: Callable[["Graph"], str], otherwise: Callable[["Graph"], str]) -> str:
        first, second = Graph(self), Graph(self)
        return self.op(
            "If", condition, then_branch=first.proto(then(first)), else_branch=second.proto(otherwise(second))
        )

    def loop(self, trips: str, start: str, trip: Callable[["Graph", str], str]) -> str:
        body = Graph(self)
        body.input(dtype=TensorProto.INT64)
        goes_on, carried = body.input(dtype=TensorProto.BOOL), body.input(None, 16)
        return self.op("Loop", trips, "", start, body=body.proto(body.op("Identity", goes_on), trip(body, carried)))


Step = Callable[[Graph, str], str]
FAMILIES: dict[str, Callable[[int], bytes]] = {}


def chain(*shape: Size) -> Callable[[Step], Step]:
    """The family that repeats a step, from an input of this shape."""

    def register(step: Step) -> Step:
        def make(count: int) -> bytes:
            graph = Graph()
            value = graph.input(*shape)
            while graph.count < count:
                value = step(graph, value)
            return serialized(graph, value)

        FAMILIES[step.__name__] = make
        return step

    return register


def serialized(graph: Graph, output: str) -> bytes:
    model = helper.make_model(graph.proto(output), opset_imports=[helper.make_opsetid("", 21)])
    return bytes(model.SerializeToString())


def one_op(kind: str, shape: Sequence[Size], **attributes: Any) -> Callable[[int], bytes]:
    """The family that gives one op all its inputs."""

    def make(count: int) -> bytes:
        graph = Graph()
        return serialized(graph, graph.op(kind, *(graph.input(*shape) for _ in range(count)), **attributes))

    return make


@chain("n", 16)
def relus(g: Graph, x: str) -> str:
    return g.op("Relu", x)


FAMILIES["summed"] = one_op("Sum", [None, 16])
FAMILIES["joined"] = one_op("Concat", [None, 16], axis=1)
FAMILIES["stacked"] = one_op("Concat", [None, 16], axis=0)


@chain(None, 16)
def added(g: Graph, x: str) -> str:
    return g.op("Add", x, g.input(None, 16))


@chain(None, None)
def gates(g: Graph, x: str) -> str:
    return g.op("Add", g.op("Mul", x, g.op("Sigmoid", g.input(None, None))), x)


@chain(None, 16)
def appends(g: Graph, x: str) -> str:
    return g.op("Concat", x, g.input(None, 16), axis=0)


@chain(None, 16)
def equal_batches(g: Graph, x: str) -> str:
    return g.op("Concat", g.input(None, 16), x, axis=1)


@chain(None, None)
def matrix_products(g: Graph, x: str) -> str:
    return g.op("MatMul", x, g.input(None, None))


@chain("n", 16)
def products(g: Graph, x: str) -> str:
    times = g.op("Concat", g.op("Add", g.size(g.input(None), 0), g.integers([1])), g.integers([1]), axis=0)
    return g.op("Tile", x, times)


@chain("n", 16)
def slices(g: Graph, x: str) -> str:
    return g.slice(x, 2, -1)


@chain("n", 16)
def strided_slices(g: Graph, x: str) -> str:
    return g.slice(g.op("Concat", x, x, x, axis=0), 1, -1, 4)


@chain("n", 16)
def shortest(g: Graph, x: str) -> str:
    return g.slice(x, 0, g.size(g.input(None), 0))


@chain("n", 16)
def pad_and_crop(g: Graph, x: str) -> str:
    return g.slice(g.op("Pad", x, g.integers([1, 0, 2, 0])), 4, 5000 + g.count)


@chain("n", 16)
def pad_to_multiples(g: Graph, x: str) -> str:
    missing = g.op("Mod", g.op("Neg", g.size(x, 0)), g.integers([2 + g.count % 7]))
    return g.op("Pad", x, g.op("Concat", g.integers([0, 0]), missing, g.integers([0]), axis=0))


@chain("n", 16)
def sliding_cache(g: Graph, x: str) -> str:
    return g.slice(g.op("Concat", x, g.input(None, 16), axis=0), -4096, 2**63 - 1)


@chain("n", 3, "h", "w")
def down_and_up(g: Graph, x: str) -> str:
    kernel = g.input(3, 3, 3, 3)
    return g.op("ConvTranspose", g.op("Conv", x, kernel, strides=[3, 3]), kernel, strides=[2, 2])


@chain("n", 3, "h", "w")
def skip_connections(g: Graph, x: str) -> str:
    small = g.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
    return g.op("Add", x, g.op("ConvTranspose", small, g.input(3, 3, 2, 2), strides=[2, 2]))


@chain("n", 4, 1)
def many_images(g: Graph, x: str) -> str:
    small = g.op("MaxPool", g.input("n", 4, None), kernel_shape=[3], strides=[2])
    return g.op("Add", x, g.op("GlobalAveragePool", small))


@chain("n", 16)
def reshapes(g: Graph, x: str) -> str:
    return g.op("Reshape", x, g.op("Concat", g.size(g.input(None), 0), g.integers([-1]), axis=0))


@chain("n", 16)
def filters(g: Graph, x: str) -> str:
    return g.op("Compress", x, g.input(None, dtype=TensorProto.BOOL), axis=0)


@chain("n", 16)
def ifs_on_a_size(g: Graph, x: str) -> str:
    is_long, row = g.op("Greater", g.size(x, 0), g.integers([g.count + 5])), g.input(1, 16)
    return g.choose(is_long, lambda b: b.op("Identity", x), lambda b: b.op("Concat", x, row, axis=0))


@chain("n", 16)
def nested_loops(g: Graph, x: str) -> str:
    outer, inner = (g.op("Squeeze", g.size(g.input(None), 0)) for _ in range(2))
    row = g.input(1, 16)
    return g.loop(outer, x, lambda b, y: b.loop(inner, y, lambda c, z: c.op("Concat", z, row, axis=0)))
