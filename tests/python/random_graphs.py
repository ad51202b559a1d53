"""Seeded random ONNX graphs of shape-changing operators over symbolic inputs.

A graph is built for one binding of its symbols, the witness, at which it is likely to run. At other
bindings it may well fail, which is what tests the requirements.
"""

import math
import operator
import random
from typing import NamedTuple

from onnx import TensorProto, helper

SYMBOLS = ("a", "b", "c")
F32, I64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL
INT64_MAX = 2**63 - 1
MOST_ELEMENTS = 3000


class Tensor(NamedTuple):
    """An f32 value, and its shape at the witness."""

    name: str
    shape: list[int]


class Size(NamedTuple):
    """An i64[1] value, and its element at the witness."""

    name: str
    value: int


class RandomGraph:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.opset = self.random.choice([11, 13, 18, 21])
        self.witness = {symbol: self.random.randint(2, 7) for symbol in SYMBOLS}
        self.inputs, self.constants, self.nodes, self.tensors = {}, [], [], []
        self.names = 0
        self.new_input(self.random_dims(self.random.randint(1, 4)))
        for _ in range(self.random.randint(2, 6)):
            x = self.tensors[-1] if self.chance(0.7) else self.random.choice(self.tensors)
            made = self.random.choice(STEPS)(self, x)
            if made and 0 < len(made.shape) <= 5 and min(made.shape) > 0:
                if math.prod(made.shape) <= MOST_ELEMENTS:
                    self.tensors.append(made)

    def model(self, nodes):
        """A model of these nodes, with each of their results as an output."""
        inputs = [helper.make_tensor_value_info(x, F32, dims) for x, dims in self.inputs.items()]
        outputs = [helper.make_empty_tensor_value_info(y) for node in nodes for y in node.output]
        graph = helper.make_graph(nodes, "random", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def bindings(self):
        yield self.witness
        for symbol in SYMBOLS:
            yield self.witness | {symbol: self.random.choice([0, 1, self.random.randint(2, 9)])}
        for sizes in ([0, 1], [0, 1, 2, 3], range(1, 10), range(1, 10)):
            yield {symbol: self.random.choice(sizes) for symbol in SYMBOLS}

    # Building blocks

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def random_dims(self, rank):
        return [self.random.choice([*SYMBOLS, *SYMBOLS, 1, 2, 4, 6]) for _ in range(rank)]

    def dims_like(self, shape):
        """Numbers or symbols that come to this shape at the witness."""
        return [self.random.choice([size, *(s for s in SYMBOLS * 2 if self.witness[s] == size)]) for size in shape]

    def new_input(self, dims):
        x = Tensor(self.fresh(), [self.witness.get(dim, dim) for dim in dims])
        self.inputs[x.name] = dims
        self.tensors.append(x)
        return x

    def constant(self, values, dtype=I64, shape=None):
        shape = [len(values)] if shape is None else shape
        self.constants.append(helper.make_tensor(self.fresh(), dtype, shape, values))
        return self.constants[-1].name

    def ops(self, count, kind, *inputs, **attrs):
        outputs = [self.fresh() for _ in range(count)]
        self.nodes.append(helper.make_node(kind, inputs, outputs, outputs[0], **attrs))
        return outputs

    def op(self, kind, *inputs, **attrs):
        return self.ops(1, kind, *inputs, **attrs)[0]

    def op_with_axes(self, kind, x, axes, operand_since=13, **attrs):
        if self.opset < operand_since:
            return self.op(kind, x, axes=axes, **attrs)
        return self.op(kind, x, self.constant(axes), **attrs)

    def subgraph(self, inputs, build):
        """`build` adds the nodes, and returns the names and element types of the outputs."""
        outer, self.nodes = self.nodes, []
        outputs = [helper.make_tensor_value_info(y, dtype, None) for y, dtype in build()]
        graph = helper.make_graph(self.nodes, self.fresh(), inputs, outputs)
        self.nodes = outer
        return graph

    def axis(self, x):
        return self.random.randrange(len(x.shape))

    def written(self, axis, rank):
        return axis - rank if self.chance(0.3) else axis

    # Arithmetic on sizes

    def number(self, value):
        return Size(self.constant([value]), value)

    def size_of(self, x, axis):
        if self.opset >= 15 and self.chance(0.5):
            return Size(self.op("Shape", x.name, start=axis, end=axis + 1), x.shape[axis])
        index = self.constant([self.written(axis, len(x.shape))])
        return Size(self.op("Gather", self.op("Shape", x.name), index), x.shape[axis])

    def vector(self, sizes):
        sizes = [self.number(size) if isinstance(size, int) else size for size in sizes]
        return self.op("Concat", *(size.name for size in sizes), axis=0)

    def scalar(self, size):
        return self.op_with_axes("Squeeze", size.name, [0])

    def size(self, depth=2):
        if depth and self.chance(0.6):
            return self.random.choice(ARITHMETIC)(self, self.size(depth - 1), depth - 1)
        if self.chance(0.25):
            return self.number(self.random.randint(-2, 5))
        x = self.random.choice(self.tensors)
        return self.size_of(x, self.axis(x))

    def size_between(self, low, high):
        size = self.size()
        shift = min(max(size.value, low), high) - size.value
        if shift == 0:
            return size
        return Size(self.op("Add", size.name, self.constant([shift])), size.value + shift)

    def condition(self, a, b):
        kind, compare = self.random.choice([("Less", operator.lt), ("Greater", operator.gt), ("Equal", operator.eq)])
        name, holds = self.op(kind, a.name, b.name), compare(a.value, b.value)
        return (self.op("Not", name), not holds) if self.chance(0.3) else (name, holds)


def combine(g, a, depth):
    kind, apply = g.random.choice(
        [("Add", operator.add), ("Sub", operator.sub), ("Mul", operator.mul)]
        + [("Min", min), ("Max", max)] * (g.opset >= 13)
    )
    b = g.size(0 if kind == "Mul" else depth)
    return Size(g.op(kind, a.name, b.name), apply(a.value, b.value))


def divide(g, a, _depth):
    b = g.number(g.random.choice([2, 2, 3, 4, -2]))
    if g.chance(0.2):
        size = g.size(0)
        b = Size(g.op("Add", size.name, g.constant([3])), size.value + 3)
    if g.chance(0.6):
        return Size(g.op("Div", a.name, b.name), int(a.value / b.value))
    fmod = g.chance(0.3)
    value = int(math.fmod(a.value, b.value)) if fmod else a.value % b.value
    return Size(g.op("Mod", a.name, b.name, fmod=int(fmod)), value)


def change_sign(g, a, _depth):
    kind, apply = g.random.choice([("Neg", operator.neg), ("Abs", abs)])
    return Size(g.op(kind, a.name), apply(a.value))


def scale_as_float(g, a, _depth):
    kind, apply = g.random.choice([("Mul", operator.mul), ("Div", operator.truediv), ("Add", operator.add)])
    factor = g.random.choice([0.5, 2, 3, 1.5, 0.25, 0.1, 0.7, -2])
    real = g.op(kind, g.op("Cast", a.name, to=F32), g.constant([factor], F32))
    shift = g.random.choice([0, 0, 1, -2])
    if shift:
        real = g.op("Add", real, g.constant([shift], F32))
    rounding, to_int = g.random.choice(
        [("Floor", math.floor), ("Ceil", math.ceil), ("Round", round), ("Identity", int)]
    )
    value = to_int(apply(a.value, factor) + shift)
    return Size(g.op("Cast", g.op(rounding, real), to=I64), value)


def choose(g, a, _depth):
    b = g.size(0)
    condition, holds = g.condition(a, g.size(0))
    return Size(g.op("Where", condition, a.name, b.name), a.value if holds else b.value)


def count_elements(g, _a, _depth):
    x = g.random.choice(g.tensors)
    start = g.axis(x)
    sizes = g.op("Slice", g.op("Shape", x.name), g.constant([start]), g.constant([start + 2]))
    return Size(g.op("ReduceProd", sizes), math.prod(x.shape[start : start + 2]))


def pick_position(g, a, _depth):
    count, step = g.size_between(3, 9), g.random.choice([1, 1, 2])
    zero, stride = g.constant([0], I64, []), g.constant([step], I64, [])
    name, values = g.op("Range", zero, g.scalar(count), stride), range(0, count.value, step)
    if g.chance(0.5):
        start, end, step = g.random.choice([(1, INT64_MAX, 1), (-2, 9, 1), (-1, -INT64_MAX, -2)])
        name = g.op("Slice", name, *(g.constant([bound]) for bound in (start, end, 0, step)))
        values = values[start:end:step]
    kind, apply = g.random.choice([("Add", operator.add), ("Sub", operator.sub)])
    index = g.random.choice([0, -1])
    picked = g.op("Gather", g.op(kind, a.name, name), g.constant([index]))
    return Size(picked, apply(a.value, values[index]))


def recover_in_floats(g, a, _depth):
    """|a| as a square root, or a as a quotient."""
    b = a if g.chance(0.5) else g.size_between(1, 9)
    product = g.op("Cast", g.op("Mul", a.name, b.name), to=F32)
    real = g.op("Sqrt", product) if b is a else g.op("Div", product, g.op("Cast", b.name, to=F32))
    return Size(g.op("Cast", real, to=I64), abs(a.value) if b is a else a.value)


ARITHMETIC = [
    *[combine, divide] * 3,
    *[change_sign, scale_as_float, choose, count_elements, pick_position, recover_in_floats],
]


# Steps. Each adds an operator on `x`, and returns the result if later steps may use it.


def resized(shape, axis, *sizes):
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]


def reshape(g, x):
    sizes = [g.size_of(x, axis) for axis in range(len(x.shape))]
    axis = g.axis(x)
    if g.chance(0.4) and axis > 0:
        a, b = sizes[axis - 1 : axis + 1]
        sizes[axis - 1 : axis + 1] = [Size(g.op("Mul", a.name, b.name), a.value * b.value)]
    elif g.chance(0.6):
        whole = sizes[axis]
        part = g.number(g.random.choice([n for n in (1, 2, 3, 4) if whole.value % n == 0]))
        rest = Size(g.op("Div", whole.name, part.name), whole.value // part.value)
        sizes[axis : axis + 1] = [rest, part]
    if g.chance(0.3):
        g.random.shuffle(sizes)
    shape, axis = [size.value for size in sizes], g.random.randrange(len(sizes))
    attrs = {"allowzero": 1} if g.opset >= 14 and g.chance(0.3) else {}
    if g.chance(0.15) and not attrs and shape[0] == x.shape[0]:
        sizes[0] = 0
    if g.chance(0.7):
        sizes[axis] = g.random.choice([-1, -1, -1, shape[axis], None])
        sizes[axis] = sizes[axis] or g.size_between(shape[axis], shape[axis])
    return Tensor(g.op("Reshape", x.name, g.vector(sizes), **attrs), shape)


def flatten(g, x):
    axis = g.random.randint(0, len(x.shape))
    shape = [math.prod(x.shape[:axis]), math.prod(x.shape[axis:])]
    return Tensor(g.op("Flatten", x.name, axis=axis), shape)


def squeeze(g, x):
    axis = g.axis(x)
    if x.shape[axis] != 1:
        axes = [g.written(axis, len(x.shape) + 1)]
        shape = resized(x.shape, axis, 1, x.shape[axis])
        return Tensor(g.op_with_axes("Unsqueeze", x.name, axes), shape)
    return Tensor(g.op_with_axes("Squeeze", x.name, [axis]), resized(x.shape, axis))


def transpose(g, x):
    order = g.random.sample(range(len(x.shape)), len(x.shape))
    return Tensor(g.op("Transpose", x.name, perm=order), [x.shape[axis] for axis in order])


def slice_(g, x):
    def bound():
        if g.chance(0.3):
            return g.number(g.random.choice([INT64_MAX, -INT64_MAX, -INT64_MAX - 1, 2**31 - 1, 0, -1, 100]))
        return g.size(1)

    axis, step = g.axis(x), g.random.choice([1, 1, 1, 2, 3, -1, -2])
    start, end = bound(), bound()
    y = g.op("Slice", x.name, start.name, end.name, g.constant([axis]), g.constant([step]))
    return Tensor(y, resized(x.shape, axis, len(range(x.shape[axis])[start[1] : end[1] : step])))


def concat(g, x):
    axis = g.axis(x)
    matches = [t for t in g.tensors if resized(t.shape, axis, 0) == resized(x.shape, axis, 0)]
    other = g.random.choice([t for t in matches if len(t.shape) == len(x.shape)])
    if g.chance(0.5):
        other = g.new_input(resized(g.dims_like(x.shape), axis, *g.random_dims(1)))
    y = g.op("Concat", x.name, other.name, axis=g.written(axis, len(x.shape)))
    return Tensor(y, resized(x.shape, axis, x.shape[axis] + other.shape[axis]))


def split(g, x):
    axis, count = g.axis(x), g.random.randint(2, 3)
    if g.opset >= 13 and g.chance(0.5):
        first = g.size_between(1, x.shape[axis])
        rest = Size(g.op("Sub", g.size_of(x, axis).name, first.name), 0)
        parts = g.ops(2, "Split", x.name, g.vector([first, rest]), axis=axis)
        return Tensor(parts[0], resized(x.shape, axis, first.value))
    attrs = {"num_outputs": count} if g.opset >= 18 else {}
    parts = g.ops(count, "Split", x.name, axis=axis, **attrs)
    return Tensor(parts[0], resized(x.shape, axis, -(-x.shape[axis] // count)))


def pad(g, x):
    axis, zeros = g.axis(x), [0] * len(x.shape)
    low, high = g.size_between(-1, 3), g.number(g.random.randint(-1, 2))
    pads = g.vector(resized(zeros, axis, low) + resized(zeros, axis, high))
    y = g.op("Pad", x.name, pads, mode=g.random.choice(["constant", "constant", "edge", "reflect"]))
    return Tensor(y, resized(x.shape, axis, x.shape[axis] + low.value + high.value))


def tile(g, x):
    axis, times = g.axis(x), g.size_between(1, 3)
    y = g.op("Tile", x.name, g.vector(resized([1] * len(x.shape), axis, times)))
    return Tensor(y, resized(x.shape, axis, x.shape[axis] * times.value))


def expand(g, x):
    axis = g.axis(x)
    size = g.size_between(x.shape[axis], 5 if x.shape[axis] == 1 else x.shape[axis])
    y = g.op("Expand", x.name, g.vector([size] + [1] * (len(x.shape) - axis - 1)))
    return Tensor(y, resized(x.shape, axis, size.value))


def broadcast(g, x):
    other = g.random.choice([t for t in g.tensors if t.shape == x.shape[-len(t.shape) :]])
    if g.chance(0.6):
        dims = g.dims_like(x.shape[g.axis(x) :])
        other = g.new_input([1 if g.chance(0.2) else dim for dim in dims])
    operands = g.random.sample([x.name, other.name], 2)
    return Tensor(g.op(g.random.choice(["Add", "Mul", "Max", "PRelu"]), *operands), x.shape)


def fill(g, _x):
    sizes = [g.size_between(1, 12) for _ in range(g.random.randint(1, 3))]
    return Tensor(g.op("ConstantOfShape", g.vector(sizes)), [size.value for size in sizes])


def count_up(g, _x):
    start, limit, step = g.size(1), g.size(), g.random.choice([1, 1, 2, 3, -1, -2])
    bounds = [g.scalar(start), g.scalar(limit)]
    if g.chance(0.3):
        step = g.random.choice([0.5, 0.25, 1.5, 0.1, -0.5, 2])
        bounds = [g.op("Cast", bound, to=F32) for bound in bounds]
        y = g.op("Range", *bounds, g.constant([step], F32, []))
    else:
        y = g.op("Cast", g.op("Range", *bounds, g.constant([step], I64, [])), to=F32)
    return Tensor(y, [math.ceil((limit.value - start.value) / step)])


def gather(g, x):
    axis = g.axis(x)
    size = x.shape[axis]
    if g.chance(0.4):
        index = g.scalar(g.size_between(-size, size - 1))
        return Tensor(g.op("Gather", x.name, index, axis=axis), resized(x.shape, axis))
    count, step = g.size_between(1, size), g.random.choice([1, 1, 2])
    indices = g.op("Range", g.constant([0], I64, []), g.scalar(count), g.constant([step], I64, []))
    if g.chance(0.4):
        indices = g.op(g.random.choice(["Add", "Sub", "Mul"]), indices, g.size_between(-1, 1).name)
    y = g.op("Gather", x.name, indices, axis=axis)
    return Tensor(y, resized(x.shape, axis, -(-count.value // step)))


def gather_elements(g, x):
    other = g.new_input(g.dims_like([g.random.randint(1, size) for size in x.shape]))
    indices, axis = g.op("Cast", other.name, to=I64), g.axis(x)
    if g.chance(0.5):
        zero = helper.make_tensor("", I64, [1], [g.random.randint(-1, 1)])
        indices = g.op("ConstantOfShape", g.op("Shape", other.name), value=zero)
    if g.chance(0.5):
        return Tensor(g.op("GatherElements", x.name, indices, axis=axis), other.shape)
    return Tensor(g.op("ScatterElements", x.name, indices, other.name, axis=axis), x.shape)


def gather_tuples(g, x):
    length = g.axis(x) + 1
    indices = g.constant([g.random.randint(-1, 0) for _ in range(2 * length)], I64, [2, length])
    picked = Tensor(g.op("GatherND", x.name, indices), [2, *x.shape[length:]])
    if g.chance(0.5):
        return picked
    updates = g.new_input(g.dims_like(picked.shape))
    return Tensor(g.op("ScatterND", x.name, indices, updates.name), x.shape)


def reduce(g, x):
    axis, keeps = g.axis(x), g.random.randint(0, 1)
    kind, since = g.random.choice([("ReduceSum", 13), ("ReduceMax", 18), ("ArgMax", None)])
    if since:
        y = g.op_with_axes(kind, x.name, [g.written(axis, len(x.shape))], since, keepdims=keeps)
    else:
        y = g.op("Cast", g.op(kind, x.name, axis=axis, keepdims=keeps), to=F32)
    return Tensor(y, resized(x.shape, axis, *[1] * keeps))


def top_k(g, x):
    axis = g.axis(x)
    k = g.size_between(1, x.shape[axis])
    return Tensor(g.ops(2, "TopK", x.name, k.name, axis=axis)[0], resized(x.shape, axis, k.value))


def select(g, x):
    axis = g.axis(x)
    if g.chance(0.3):
        y = g.op("Cast", g.op("NonZero", x.name), to=F32)
        return Tensor(y, [len(x.shape), math.prod(x.shape)])
    if g.chance(0.4):
        return Tensor(g.ops(4, "Unique", x.name)[0], [1])
    mask = g.op("Cast", g.new_input(g.random_dims(1)).name, to=BOOL)
    y = g.op("Compress", x.name, mask, axis=axis)
    return Tensor(y, resized(x.shape, axis, min(x.shape[axis], g.tensors[-1].shape[0])))


def select_twice(g, x):
    """Two sizes that data decides, which are sometimes bound to be equal."""
    flat = g.op("Reshape", x.name, g.constant([-1]))
    for _ in range(2):
        ranks = g.op("CumSum", flat, g.constant([0], I64, []), reverse=int(g.chance(0.2)))
        mask = g.op(g.random.choice(["Less", "Less", "Greater"]), ranks, g.constant([g.random.choice([3, 3, 4])], F32))
        count = g.op("Cast", g.op("ReduceSum", g.op("Cast", mask, to=F32)), to=I64)
        kind, *operands = g.random.choice(
            [
                ("NonZero", mask),
                ("Compress", flat, mask),
                ("Unique", g.op("Cast", mask, to=F32)),
                ("Slice", flat, g.constant([g.random.randint(0, 1)]), count),
                ("Tile", flat, count),
                ("ConstantOfShape", count),
            ]
        )
        g.op(kind, *operands)


def matmul(g, x):
    batch = g.dims_like(x.shape[:-2]) if g.chance(0.5) else []
    batch = [1 if g.chance(0.2) else dim for dim in batch]
    other = g.new_input(batch + g.dims_like(x.shape[-1:]) + g.random_dims(1))
    shape = x.shape[:-1] + other.shape[-1:]
    if len(x.shape) == 2 and g.chance(0.5):
        addend = g.new_input(g.dims_like(shape[g.random.randint(0, 1) :]))
        return Tensor(g.op("Gemm", x.name, other.name, addend.name), shape)
    if len(x.shape) == len(other.shape) and g.chance(0.2) and g.opset >= 12:
        return Tensor(g.op("Einsum", x.name, other.name, equation="...ij,...jk->...ik"), shape)
    return Tensor(g.op("MatMul", x.name, other.name), shape)


def slide_window(g, x):
    if len(x.shape) < 3:
        x = g.new_input(g.random_dims(2) + [g.random.choice(SYMBOLS)])
    kind = g.random.choice(["Conv", "Conv", "ConvTranspose", "MaxPool", "AveragePool"])
    count, channels = len(x.shape) - 2, x.shape[1]
    kernel, strides = ([g.random.randint(1, 3) for _ in range(count)] for _ in range(2))
    dilations, pads, attrs = [1] * count, [0] * 2 * count, {}
    is_same = g.chance(0.2)
    if is_same:
        attrs["auto_pad"] = g.random.choice(["SAME_UPPER", "SAME_LOWER"])
    else:
        pads = attrs["pads"] = [g.random.randrange(size) for size in kernel * 2]
    if kind != "AveragePool" or g.opset >= 19:
        dilations = attrs["dilations"] = [g.random.choice([1, 1, 2]) for _ in range(count)]
    operands = [x.name]
    if "Pool" in kind:
        attrs |= {"kernel_shape": kernel, "ceil_mode": g.random.randint(0, 1)}
    else:
        dims = [2, *g.dims_like([channels])]
        operands.append(g.new_input((dims if kind == "Conv" else dims[::-1]) + kernel).name)
        channels = 2

    shape = [x.shape[0], channels]
    for i, size in enumerate(x.shape[2:]):
        reach = (kernel[i] - 1) * dilations[i] + 1 - pads[i] - pads[count + i]
        if kind == "ConvTranspose":
            shape.append(size * strides[i] if is_same else (size - 1) * strides[i] + reach)
        else:
            shape.append((size - (1 if is_same else reach)) // strides[i] + 1)
    return Tensor(g.op(kind, *operands, strides=strides, **attrs), shape)


def resize(g, x):
    axis, empty = g.axis(x), g.constant([], F32) if g.opset < 13 else ""
    if g.chance(0.6):
        scale = g.random.choice([0.5, 2, 1.5, 1.25, 3, 0.7, 1 / 3])
        scales = g.constant(resized([1] * len(x.shape), axis, scale), F32)
        y = g.op("Resize", x.name, empty, scales)
        return Tensor(y, resized(x.shape, axis, int(x.shape[axis] * scale)))
    size = g.size_between(1, 9)
    sizes = resized([g.size_of(x, i) for i in range(len(x.shape))], axis, size)
    y = g.op("Resize", x.name, empty, empty, g.vector(sizes))
    return Tensor(y, resized(x.shape, axis, size.value))


def move_blocks(g, x):
    if len(x.shape) != 4:
        return None
    batch, channels, height, width = x.shape
    if channels % 4 == 0:
        shape = [batch, channels // 4, height * 2, width * 2]
        return Tensor(g.op("DepthToSpace", x.name, blocksize=2), shape)
    shape = [batch, channels * 4, height // 2, width // 2]
    return Tensor(g.op("SpaceToDepth", x.name, blocksize=2), shape)


def branch(g, x):
    condition, holds = g.condition(g.size(1), g.size(0))
    results = []

    def build():
        results.append(g.random.choice([slice_, pad, tile, expand, top_k, transpose])(g, x))
        return [(results[-1].name, F32)]

    y = g.op("If", condition, then_branch=g.subgraph([], build), else_branch=g.subgraph([], build))
    return Tensor(y, results[0 if holds else 1].shape)


def loop(g, x):
    trip, going, carried = g.fresh(), g.fresh(), Tensor(g.fresh(), x.shape)
    limit, stop = g.size_between(1, 3), g.scalar(g.size_between(0, 4))

    def build():
        condition = g.op("Less", trip, stop) if g.chance(0.4) else g.op("Identity", going)
        changed = Tensor(g.op("Neg", carried.name), x.shape)
        if g.chance(0.5):
            changed = g.random.choice([slice_, pad, expand, transpose])(g, carried)
        scanned = g.op("Gather", x.name, trip) if g.chance(0.5) else g.op("Neg", x.name)
        return [(condition, BOOL), (changed.name, F32), (scanned, F32)]

    types = [(trip, I64, []), (going, BOOL, []), (carried.name, F32, None)]
    body = g.subgraph([helper.make_tensor_value_info(*written) for written in types], build)
    g.ops(2, "Loop", g.scalar(limit), g.constant([True], BOOL, []), x.name, body=body)


STEPS = [
    *[reshape, slice_, slide_window] * 3,
    *[concat, pad, broadcast, fill, gather] * 2,
    *[flatten, squeeze, transpose, split, tile, expand, count_up, gather_elements, gather_tuples],
    *[reduce, top_k, select, select_twice, matmul, resize, move_blocks, branch, loop],
]
