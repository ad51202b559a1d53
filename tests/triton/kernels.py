"""Kernels for Triton to compile, chosen to reach as many ops and encodings as they can."""

from collections.abc import Iterator
from typing import Any

import triton
import triton.language as tl
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler.compiler import ASTSource, make_backend

TARGETS = {f"sm{arch}": GPUTarget("cuda", arch, 32) for arch in (80, 90, 100, 120)} | {
    name: GPUTarget("hip", name, lanes)
    for name, lanes in [
        ("gfx90a", 64),
        ("gfx942", 64),
        ("gfx950", 64),
        ("gfx1100", 32),
        ("gfx1200", 32),
        ("gfx1250", 32),
    ]
}


@triton.jit
def attention(q_ptr, k_ptr, v_ptr, out_ptr, length, M: tl.constexpr, N: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)
    head = tl.arange(0, 64)
    queries = tl.load(q_ptr + rows[:, None] * 64 + head[None, :], mask=rows[:, None] < length, other=0.0)
    peak = tl.full([M], -float("inf"), tl.float32)
    total = tl.zeros([M], tl.float32)
    mixed = tl.zeros([M, 64], tl.float32)
    for first in range(0, length, N):
        columns = first + tl.arange(0, N)
        offsets = columns[:, None] * 64 + head[None, :]
        keys = tl.load(k_ptr + offsets, mask=columns[:, None] < length, other=0.0)
        scores = tl.dot(queries, tl.trans(keys)) * 0.18
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -1e6)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - new_peak[:, None])
        rescale = tl.exp2(peak - new_peak)
        values = tl.load(v_ptr + offsets, mask=columns[:, None] < length, other=0.0)
        mixed = tl.dot(weights.to(tl.float16), values, mixed * rescale[:, None])
        total = total * rescale + tl.sum(weights, 1)
        peak = new_peak
    tl.store(out_ptr + rows[:, None] * 64 + head[None, :], (mixed / total[:, None]).to(tl.float16))


@triton.jit
def descriptor_product(a_ptr, b_ptr, c_ptr, out_ptr, length, M: tl.constexpr, N: tl.constexpr):
    a = tl.make_tensor_descriptor(a_ptr, [length, length], [length, 1], [M, 64])
    b = tl.make_tensor_descriptor(b_ptr, [length, length], [length, 1], [N, 64])
    out = tl.make_tensor_descriptor(out_ptr, [length, length], [length, 1], [M, N])
    total = tl.zeros([M, N], tl.float32)
    for k in tl.range(0, length, 64, warp_specialize=True):
        total = tl.dot(a.load([0, k]), b.load([0, k]).T, total)
    out.store([0, 0], total.to(tl.float16))


@triton.jit
def scaled_product(a_ptr, b_ptr, c_ptr, out_ptr, length, M: tl.constexpr, N: tl.constexpr):
    rows, columns, bytes_ptr = tl.arange(0, M)[:, None], tl.arange(0, N), a_ptr.to(tl.pointer_type(tl.uint8))
    total = tl.zeros([M, N], tl.float32)
    for k in range(0, length, 128):
        a = tl.load(bytes_ptr + k + rows * length + tl.arange(0, 64)[None, :])
        b = tl.load(bytes_ptr + k + tl.arange(0, 128)[:, None] * length + columns[None, :])
        a_scale = tl.load(bytes_ptr + k + rows * 4 + tl.arange(0, 4)[None, :])
        b_scale = tl.load(bytes_ptr + k + columns[:, None] * 4 + tl.arange(0, 4)[None, :])
        total = tl.dot_scaled(a, a_scale, "e2m1", b, b_scale, "e4m3", total)
    tl.store(out_ptr + rows * N + columns[None, :], total.to(tl.float16))


@triton.jit
def batched_product(a_ptr, b_ptr, c_ptr, out_ptr, length, M: tl.constexpr, N: tl.constexpr):
    offsets = tl.arange(0, 2 * N * N).reshape(2, N, N)
    a = tl.make_block_ptr(a_ptr, [2, N, length], [N * length, length, 1], [0, 0, 0], [2, N, N], [2, 1, 0])
    product = tl.dot(tl.load(a, boundary_check=(2,)), tl.load(b_ptr + offsets).permute(0, 2, 1))
    tl.atomic_add(out_ptr + offsets, product.to(tl.float16))


@triton.jit
def rearrangements(a_ptr, b_ptr, c_ptr, out_ptr, length, M: tl.constexpr, N: tl.constexpr):
    tl.assume(length > 0)
    offsets = tl.arange(0, M)[:, None] * N + tl.arange(0, N)[None, :]
    x = tl.load(a_ptr + offsets).to(tl.float32)
    even, odd = x.reshape(M, N // 2, 2).split()
    x = tl.cumsum(tl.join(odd, even).reshape(M, N), 1) + tl.flip(x, 1)
    best = tl.argmax(x, 1)
    x += tl.gather(x, offsets % M, 0) + tl.rand(length, offsets)
    if length < 7:
        tl.device_print("best", best)
        return
    tl.debug_barrier()
    tl.store(b_ptr + tl.arange(0, N), tl.histogram(best, N) + tl.sort(tl.sum(x, 0)))
    tl.store(out_ptr + offsets, x.to(tl.float16))


KERNELS = [attention, descriptor_product, scaled_product, batched_product, rearrangements]


def ttgir(kernel: Any, target: str, m: int, n: int, **options: int) -> str:
    """Runs the compiler as far as TTGIR, which needs no GPU."""
    signature = dict(zip(kernel.arg_names, ["*fp16"] * 4 + ["i32", "constexpr", "constexpr"]))
    hints = {(i,): [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * (i < 4) for i in range(5)}
    source = ASTSource(kernel, signature, {"M": m, "N": n}, hints)
    backend = make_backend(TARGETS[target])
    settings = backend.parse_options(options)
    context, stages, metadata = ir.context(), {}, {}
    ir.load_dialects(context)
    backend.load_dialects(context)
    backend.add_stages(stages, settings, source.language)
    functions = backend.get_codegen_implementation(settings)
    module = source.make_ir(TARGETS[target], settings, functions, backend.get_module_map(), context)
    return stages["ttgir"](stages["ttir"](module, metadata), metadata).str_nodebug()


def settings() -> Iterator[tuple[int, int, dict[str, int]]]:
    yield 128, 64, {"num_warps": 4, "num_stages": 2}
    yield 256, 128, {"num_warps": 8, "num_stages": 3}
    yield 16, 32, {"num_warps": 2, "num_stages": 1}
