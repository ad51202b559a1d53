"""Seeded random programs in linalg and TOSA, in the spelling of MLIR 19 or 21.

Each takes `%x`, of four sizes that are all written `?`, and returns every tensor that it makes.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple


def tensor(sizes: Sequence[int | str], element: str = "f32") -> str:
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


class Value(NamedTuple):
    name: str
    type: str

    @property
    def rank(self) -> int:
        return self.type.count("x")


class Program:
    def __init__(self, seed: int, version: int, argument: str) -> None:
        self.random = random.Random(seed)
        self.version = version
        self.lines = ["%zero = arith.constant 0.0 : f32"]
        self.values = [Value("%x", argument)]
        self.unused: list[Value] = []  # returned, but no step's operand

    def add(self, text: str, type: str = "index") -> Value:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return Value(f"%v{len(self.lines) - 1}", type)

    def text(self, steps: Sequence[Callable[[Value], Value | None]], count: int) -> str:
        while len(self.values) <= count:
            if made := self.random.choice(steps)(self.random.choice(self.values[-3:])):
                self.values.append(made)
        names, types = (listed(column) for column in zip(*self.values[1:], *self.unused, strict=True))
        body = "\n".join(self.lines)
        return f"func.func @main(%x: {self.values[0].type}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}\n"


class Linalg(Program):
    """Every tensor has 2 to 4 axes, so that every op can be tiled along two loops."""

    def sizes(self, x: Value) -> list[str]:
        axes = [self.add(f"arith.constant {axis} : index").name for axis in range(x.rank)]
        return [self.add(f"tensor.dim {x.name}, {axis} : {x.type}").name for axis in axes]

    def size(self, expression: str, size: str, op: str = "apply") -> str:
        return self.add(f"affine.{op} affine_map<()[n] -> ({expression})>()[{size}]").name

    def zeros(self, sizes: Sequence[int | str]) -> Value:
        type = tensor(["?" if isinstance(size, str) else size for size in sizes])
        empty = self.add(f"tensor.empty({listed([size for size in sizes if isinstance(size, str)])}) : {type}")
        return self.add(f"linalg.fill ins(%zero : f32) outs({empty.name} : {type}) -> {type}", type)

    def op(self, name: str, inputs: list[Value], sizes: Sequence[int | str], tail: str = "-> {}") -> Value:
        out = self.zeros(sizes)
        names, types = (listed(column) for column in zip(*inputs, strict=True))
        text = f"linalg.{name} ins({names} : {types}) outs({out.name} : {out.type}) {tail.replace('{}', out.type)}"
        return self.add(text, out.type)

    def elementwise(self, x: Value) -> Value:
        return self.op(
            self.random.choice(["add", "mul", "max"]), [x, self.op("exp", [x], self.sizes(x))], self.sizes(x)
        )

    def mapped(self, x: Value) -> Value:
        return self.op("map { arith.addf }", [x, x], self.sizes(x), "")

    def transpose(self, x: Value) -> Value:
        order, sizes = self.random.sample(range(x.rank), x.rank), self.sizes(x)
        return self.op("transpose", [x], [sizes[axis] for axis in order], f"permutation = {order}")

    def reduce(self, x: Value) -> Value | None:
        axis, sizes = self.random.randrange(x.rank), self.sizes(x)
        del sizes[axis]
        return self.op("reduce { arith.addf }", [x], sizes, f"dimensions = [{axis}]") if x.rank > 2 else None

    def broadcast(self, x: Value) -> Value | None:
        axis, sizes = self.random.randrange(x.rank), self.sizes(x)
        sizes.insert(axis, self.size("n ceildiv 3", sizes[-1]))
        return self.op("broadcast", [x], sizes, f"dimensions = [{axis}]") if x.rank < 4 else None

    def product(self, x: Value) -> Value | None:
        *batch, rows, summed = self.sizes(x)
        columns = self.size("n floordiv 2 + 1", summed)
        name = "batch_matmul" if batch else "matmul"
        return (
            self.op(name, [x, self.zeros([*batch, summed, columns])], [*batch, rows, columns]) if x.rank < 4 else None
        )

    def pad(self, x: Value, amount: int = 1) -> Value:
        last = self.size("n mod 3", self.sizes(x)[-1])
        arguments = listed([f"%i{axis}: index" for axis in range(x.rank)])
        amounts = f"low{[amount] * x.rank} high[{listed([amount] * (x.rank - 1) + [last])}]"
        body = f"{{\n^bb0({arguments}):\ntensor.yield %zero : f32\n}}"
        return self.add(f"tensor.pad {x.name} {amounts} {body} : {x.type} to {x.type}", x.type)

    def windows(self, x: Value) -> Value | None:
        if x.rank != 4:
            return None
        x, stride, dilation = self.pad(x, 2), self.random.randint(1, 3), self.random.randint(1, 2)
        batch, *area, channels = self.sizes(x)
        area = [self.size(f"(n - {2 * dilation + 1}) floordiv {stride} + 1", size) for size in area]
        kernels: list[tuple[str, list[int | str]]] = [
            ("conv_2d_nhwc_hwcf", [3, 3, channels, channels]),
            ("depthwise_conv_2d_nhwc_hwc", [3, 3, channels]),
            ("pooling_nhwc_max", [3, 3]),
        ]
        name, kernel = self.random.choice(kernels)
        steps = f"{{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<{dilation}> : vector<2xi64>}}"
        return self.op(f"{name} {steps}", [x, self.zeros(kernel)], [batch, *area, channels])

    def slice(self, x: Value) -> Value:
        sizes = [self.size("n ceildiv 2, 5", size, "min") for size in self.sizes(x)]
        lists = f"{[0] * x.rank} [{listed(sizes)}] {[2] * x.rank}"
        return self.add(f"tensor.extract_slice {x.name}{lists} : {x.type} to {x.type}", x.type)

    def collapse(self, x: Value) -> Value | None:
        groups, type = [[0, 1]] + [[axis] for axis in range(2, x.rank)], tensor("?" * (x.rank - 1))
        return self.add(f"tensor.collapse_shape {x.name} {groups} : {x.type} into {type}", type) if x.rank > 2 else None

    def repack(self, x: Value) -> Value:
        dialect, tile, sizes = "linalg" if self.version > 20 else "tensor", self.random.choice([2, 8]), self.sizes(x)
        order = self.random.sample(range(x.rank), x.rank)
        outer = [self.size(f"n ceildiv {tile}", sizes[0]), *sizes[1:]]
        tiles, whole = self.zeros([*(outer[axis] for axis in order), tile]), self.zeros(sizes)
        how = f"outer_dims_perm = {order} inner_dims_pos = [0] inner_tiles = [{tile}] into"
        packed = self.add(
            f"{dialect}.pack {x.name} padding_value(%zero : f32) {how} {tiles.name} : {x.type} -> {tiles.type}"
        )
        self.unused.append(Value(packed.name, tiles.type))
        return self.add(f"{dialect}.unpack {packed.name} {how} {whole.name} : {tiles.type} -> {x.type}", x.type)


def linalg_program(seed: int, version: int, packs: bool = False) -> str:
    p = Linalg(seed, version, tensor("????"))
    steps = [p.elementwise, p.mapped, p.transpose, p.reduce, p.broadcast, p.product, p.pad, p.windows, p.slice]
    return p.text([*steps, p.collapse, *[p.repack] * 4 * packs], 8)


class Tosa(Program):
    """Every tensor has four axes. MLIR's lowering of some ops takes no `?` but the batch."""

    def constant(self, value: object, type: str) -> Value:
        return self.add(
            f'"tosa.const"() <{{value{"s" * (self.version > 19)} = dense<{value}> : {type}}}> : () -> {type}', type
        )

    def op(self, name: str, inputs: list[Value], attributes: str = "", **lists: list[int]) -> Value:
        """`lists` are attributes in MLIR 19, and operands later."""
        for key, items in lists.items():
            if self.version > 19:
                type = f"!tosa.shape<{len(items)}>"
                text = f"{{values = dense<{items}> : {tensor([len(items)], 'index')}}} : () -> {type}"
                inputs.insert(len(inputs) - (name == "pad"), self.add(f"tosa.const_shape {text}", type))
            else:
                attributes += ", " * bool(attributes) + f"{key} = array<i64: {listed(items)}>"
        names, types = (listed(column) for column in zip(*inputs, strict=True))
        return self.add(f"tosa.{name} {names} {{{attributes}}} : ({types}) -> {tensor('????')}", tensor("????"))

    def zeros(self, count: int, element: str = "f32") -> list[Value]:
        """The zero points and shifts that MLIR 19 does not have."""
        return [self.constant(0 if element == "i8" else 0.0, tensor([1], element))] * count * (self.version > 19)

    def numbers(self, count: int, low: int, high: int) -> list[int]:
        return [self.random.randint(low, high) for _ in range(count)]

    def broadcast(self, x: Value) -> Value:
        name = self.random.choice(["reduce_sum", "reduce_max"])
        reduced = self.op(name, [x], f"axis = {self.random.randrange(4)} : i32")
        return self.op(self.random.choice(["add", "sub", "maximum"]), [reduced, self.op("tanh", [x])])

    def mul(self, x: Value) -> Value:
        return self.op("mul", [x, x, *self.zeros(1, "i8")], "shift = 0 : i8" * (self.version == 19))

    def concat(self, x: Value) -> Value:
        axis = f"axis = {self.random.randrange(4)} : i32"
        return self.op("concat", [x, self.op("reverse", [x], axis)], axis)

    def pad(self, x: Value, low: int = 0) -> Value:
        amounts = self.numbers(8, low, 3)
        if self.version > 19:
            return self.op("pad", [x, *self.zeros(1)], padding=amounts)
        return self.op("pad", [x, self.constant([amounts[i : i + 2] for i in range(0, 8, 2)], tensor([4, 2], "i32"))])

    def transpose(self, x: Value) -> Value:
        order = self.random.sample(range(4), 4)
        if self.version > 19:
            return self.op("transpose", [x], f"perms = array<i32: {listed(order)}>")
        return self.op("transpose", [x, self.constant(order, tensor([4], "i32"))])

    def tile(self, x: Value) -> Value:
        return self.op("tile", [x], multiples=self.numbers(4, 1, 2))

    def slice(self, x: Value, size: Sequence[int] = (2, 3, 1, 2)) -> Value:
        return self.op("slice", [self.pad(x, 2)], start=self.numbers(4, 0, 2), size=list(size))

    def slice_to_end(self, x: Value) -> Value | None:
        """MLIR 19 infers no size for a -1."""
        return self.slice(x, (-1, 2, -1, -1)) if self.version > 19 else None

    def reshape(self, x: Value) -> Value:
        return self.op(
            "reshape", [self.op("tile", [x], multiples=[1, 2, 3, 1])], new_shape=self.random.sample([1, 2, 3, -1], 4)
        )

    def pool(self, x: Value) -> Value:
        window = (
            f"kernel = array<i64: 3, 2>, pad = array<i64: {listed(self.numbers(4, 0, 1))}>, stride = array<i64: 1, 1>"
        )
        if self.random.random() < 0.5:
            return self.op("max_pool2d", [self.pad(x, 1)], window)
        return self.op("avg_pool2d", [self.pad(x, 1), *self.zeros(2)], f"acc_type = f32, {window}")

    def convolve(self, x: Value) -> Value:
        """MLIR 21 wants a stride to divide exactly, so the sizes are first made multiples of it."""
        stride, dilation = self.numbers(2, 1, 2)
        x = self.op("tile", [self.op("reduce_sum", [x], "axis = 3 : i32")], multiples=[1, 6, 2, 3])
        window = f"pad = array<i64: 0, {stride - 1}, 1, 1>, dilation = array<i64: {dilation}, 1>"
        spread = "out_pad = array<i64: 0, 1, 2, 0>" + ", out_shape = array<i64: -1, -1, -1, -1>" * (self.version == 19)
        name, weights, attributes = self.random.choice(
            [
                ("conv2d", [6, 3, 2, 3], window),
                ("depthwise_conv2d", [3, 2, 3, 2], window),
                ("transpose_conv2d", [6, 3, 2, 3], spread),
            ]
        )
        inputs = [
            x,
            self.constant(0.5, tensor(weights)),
            self.constant(0.5, tensor([1 if self.version > 19 else 6])),
            *self.zeros(2),
        ]
        return self.op(
            name,
            inputs,
            f"{attributes}, stride = array<i64: {stride}, {stride}>" + ", acc_type = f32" * (self.version > 19),
        )

    def resize(self, x: Value) -> Value:
        scale = [self.random.randint(1, 4), 1, 4, 2]
        return self.op("resize", [x], 'mode = "BILINEAR"', scale=scale, offset=[0, 0], border=[0, 2])


def tosa_program(seed: int, version: int, lowerable: bool = False) -> str:
    p = Tosa(seed, version, tensor("????"))
    steps = [p.broadcast, p.mul, p.concat, p.pad, p.transpose, p.slice]
    return p.text(
        steps if lowerable else [*steps, p.slice_to_end, p.tile, p.reshape, p.pool, p.convolve, p.convolve, p.resize], 6
    )
