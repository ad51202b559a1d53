"""Random Triton encodings, and one-op functions over them that may or may not be valid."""

import random
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Launch:
    """Logarithms of the numbers of lanes, warps and blocks."""

    lanes: int
    warps: int
    blocks: int

    def module(self, body: str) -> str:
        counts = {"threads-per-warp": self.lanes, "num-warps": self.warps, "num-ctas": self.blocks}
        attributes = ", ".join(f'"ttg.{name}" = {1 << bits} : i32' for name, bits in counts.items())
        return f"module attributes {{{attributes}}} {{\n{body}\n}}\n"


def tensor(shape: list[int], encoding: str, dtype: str = "f16") -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{dtype}, {encoding}>"


def sliced(axis: int, parent: str) -> str:
    return f"#ttg.slice<{{dim = {axis}, parent = {parent}}}>"


def dot_op(index: int, parent: str, k_width: int) -> str:
    return f"#ttg.dot_op<{{opIdx = {index}, parent = {parent}{f', kWidth = {k_width}' if k_width else ''}}}>"


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.launch = Launch(self.pick([5, 6]), self.pick([0, 1, 2, 2, 3]), self.pick([0, 0, 0, 1, 2]))

    def sizes(self, rank: int, bits: int) -> list[int]:
        sizes = [1] * rank
        for _ in range(bits):
            sizes[self.random.randrange(rank)] *= 2
        return sizes

    def shape(self, rank: int) -> list[int]:
        return self.sizes(rank, self.random.randint(0, 14))

    def bases(self, rank: int, count: int, extents: list[int]) -> list[list[int]]:
        """Each is zero, or doubles one of the extents."""
        bases = [[0] * rank for _ in range(count)]
        for basis in bases:
            if self.random.random() < 0.8:
                axis = self.random.randrange(rank)
                basis[axis] = extents[axis]
                extents[axis] *= 2
        return bases

    def blocks(self, rank: int) -> str:
        return f", CGALayout = {self.bases(rank, self.launch.blocks, [1] * rank)}" if self.launch.blocks else ""

    def warps(self, rank: int) -> str:
        return f"warpsPerCTA = {self.sizes(rank, self.launch.warps)}{self.blocks(rank)}"

    def tiles(self, rank: int) -> str:
        return self.pick(["", f", tilesPerWarp = {self.sizes(rank, 2)}"])

    def blocked(self, rank: int) -> str:
        return (
            f"#ttg.blocked<{{sizePerThread = {self.sizes(rank, self.pick([0, 1, 2, 3]))}, "
            f"threadsPerWarp = {self.sizes(rank, self.launch.lanes)}, {self.warps(rank)}, "
            f"order = {self.random.sample(range(rank), rank)}}}>"
        )

    def linear(self, rank: int) -> str:
        extents = [1] * rank
        registers, lanes, warps = self.pick([0, 2, 4]), self.launch.lanes, self.launch.warps
        bases = self.bases(rank, registers + lanes + warps, extents)
        self.random.shuffle(bases)
        return (
            f"#ttg.linear<{{register = {bases[:registers]}, lane = {bases[registers : registers + lanes]}, "
            f"warp = {bases[registers + lanes :]}, block = {self.bases(rank, self.launch.blocks, extents)}}}>"
        )

    def matrix(self, rank: int) -> tuple[str, list[int]]:
        """An accumulator's encoding, and the kWidths of its operands."""
        transposed = self.pick(["true", "false"])
        if self.launch.lanes == 6:
            m, n = self.pick([(32, 32), (16, 16), (4, 64), (64, 4)])
            width = self.pick(["", ", elementBitWidth = 64"])
            return (
                f"#ttg.amd_mfma<{{version = {self.pick([2, 3, 4])}, {self.warps(rank)}, instrShape = {[m, n, 16]}, "
                f"isTransposed = {'true' if m == 64 else transposed}{self.tiles(rank)}{width}}}>"
            ), [1, 4, 8, 16]
        if self.random.random() < 0.5:
            version, k = self.pick([(1, 16), (2, 16), (2, 32), (3, 4), (3, 32), (3, 64), (3, 128)])
            return (
                f"#ttg.amd_wmma<{{version = {version}, isTranspose = {transposed}, {self.warps(rank)}"
                f"{self.tiles(rank)}, instrShape = {[16, 16, k]}}}>"
            ), {1: [8, 16], 2: [4, 8, 16], 3: [2, 8, 16]}[version]
        version = self.pick([2, 3]) if rank == 2 else 2
        shape = [16, self.pick([8, 32, 256]), 16] if version == 3 else [1, 16, 8][-rank:]
        return (
            f"#ttg.nvidia_mma<{{versionMajor = {version}, versionMinor = 0, {self.warps(rank)}, instrShape = {shape}}}>"
        ), [1, 2, 4, 8]

    def encoding(self, rank: int) -> str:
        kind = self.pick(["blocked", "linear", "slice"] + ["matrix", "operand", "operand", "scalar"] * (rank in (2, 3)))
        if kind == "slice" and rank < 4:
            return sliced(self.random.randint(0, rank), self.encoding(rank + 1))
        if kind == "scalar":
            return dot_op(self.pick([0, 1]), self.blocked(rank), 0)
        if kind in ("matrix", "operand"):
            parent, widths = self.matrix(rank)
            index = 0 if "versionMajor = 3" in parent else self.pick([0, 1])
            return parent if kind == "matrix" else dot_op(index, parent, self.pick(widths))
        return self.linear(rank) if kind == "linear" else self.blocked(rank)

    def tensor(self, rank: int) -> str:
        return tensor(self.shape(rank), self.encoding(rank))

    def function(self, linear_of: Callable[[list[int], str], dict[str, list[list[int]]]]) -> str:
        """One op whose types are right, or wrong in one place. `linear_of` gives Triton's layout of a type."""
        rank = self.pick([2, 2, 3])
        shape, encoding = self.shape(rank), self.encoding(rank)
        axis, order = self.random.randrange(rank), self.random.sample(range(rank), rank)
        fault = self.pick(["", "", "shape", "encoding", "threads"])

        def faulty(shape: list[int], encoding: str, dtype: str = "f16") -> str:
            if fault == "threads":
                self.launch, launch = Launch(self.pick([5, 6]), self.pick([1, 2]), self.pick([0, 1])), self.launch
                encoding, self.launch = self.encoding(len(shape)), launch
            if fault == "encoding":
                encoding = self.encoding(len(shape))
            return tensor([*shape[:-1], shape[-1] * 2] if fault == "shape" else shape, encoding, dtype)

        def moved(move: Callable[[list[int]], list[int]], first_register: list[list[int]]) -> str:
            levels = {name: list(map(move, bases)) for name, bases in linear_of(shape, encoding).items()}
            levels["register"] = first_register + levels["register"]
            return f"#ttg.linear<{{{', '.join(f'{name} = {bases}' for name, bases in levels.items())}}}>"

        def flat(basis: list[int]) -> list[int]:
            index = 0
            for size, coordinate in zip(shape, basis):
                index = index * size + coordinate
            return [index]

        whole = tensor(shape, encoding)
        narrow, unit = shape[:axis] + shape[axis + 1 :], [*shape[:axis], 1, *shape[axis + 1 :]]
        kind = self.pick("convert broadcast expand reduce trans reshape join split load select cast dot".split())
        a, b, c = whole, whole, whole
        if kind == "convert":
            op = f"ttg.convert_layout %a : {a} -> {faulty(shape, self.encoding(rank))}"
        elif kind == "broadcast":
            a = tensor(unit, encoding)
            op = f"tt.broadcast %a : {a} -> {faulty(shape, encoding)}"
        elif kind == "expand":
            a = faulty(narrow, sliced(axis, encoding))
            op = f"tt.expand_dims %a {{axis = {axis} : i32}} : {a} -> {tensor(unit, encoding)}"
        elif kind == "reduce":
            body = "^bb0(%x: f16, %y: f16):\ntt.reduce.return %x : f16"
            result = faulty(narrow, sliced(axis, encoding))
            op = f'"tt.reduce"(%a) <{{axis = {axis} : i32}}> ({{\n{body}\n}}) : ({a}) -> {result}'
        elif kind == "trans":
            result = faulty([shape[i] for i in order], moved(lambda basis: [basis[i] for i in order], []))
            op = f"tt.trans %a {{order = array<i32: {str(order)[1:-1]}>}} : {a} -> {result}"
        elif kind == "reshape":
            op = f"tt.reshape %a : {a} -> {faulty([flat([size - 1 for size in shape])[0] + 1], moved(flat, []))}"
        elif kind in ("join", "split"):
            pairs = faulty([*shape, 2], moved(lambda basis: [*basis, 0], [[0] * rank + [1]]))
            a = a if kind == "join" else pairs
            op = f"tt.join %a, %b : {a} -> {pairs}" if kind == "join" else f"tt.split %a : {a} -> {whole}"
        elif kind == "load":
            a, b = tensor(shape, encoding, "!tt.ptr<f16>"), faulty(shape, encoding, "i1")
            op = f"tt.load %a, %b : {a}"
        elif kind == "select":
            a = faulty(shape, encoding, "i1")
            op = f"arith.select %a, %b, %c : {a}, {b}"
        elif kind == "cast":
            op = f"arith.extf %a : {a} to {faulty(shape, encoding, 'f32')}"
        else:
            parent, widths = self.matrix(2)
            parent, width = (self.blocked(2), 0) if "versionMajor = 3" in parent else (parent, self.pick(widths))
            m, n, k = (self.pick([16, 32, 128]) for _ in range(3))
            a, b = tensor([m, k], dot_op(0, parent, width)), faulty([k, n], dot_op(1, parent, width))
            c = tensor([m, n], parent, "f32")
            op = f"tt.dot %a, %b, %c : {a} * {b} -> {c}"
        return f"tt.func @f(%a: {a}, %b: {b}, %c: {c}) {{\n{op}\ntt.return\n}}"
