"""Small JAX programs with symbolic shapes, by the features whose lowering they exercise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax


@dataclass(frozen=True)
class Program:
    function: Callable[..., Any]
    shapes: tuple[str, ...]  # such as "b, 2*h"; a leading "int " makes the argument an i32
    constraints: tuple[str, ...] = ()


def program(function: Callable[..., Any], *shapes: str, given: tuple[str, ...] = ()) -> Program:
    return Program(function, shapes, given)


def conv(x: Any, k: Any, strides: tuple[int, int], padding: Any, **options: Any) -> Any:
    numbers = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, k, strides, padding, dimension_numbers=numbers, **options)


def max_pool(x: Any, padding: str) -> Any:
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), padding)


def recur(xs: Any, w: Any) -> Any:
    def step(state: Any, x: Any) -> Any:
        state = jnp.tanh(state + x @ w)
        return state, state

    return lax.scan(step, jnp.zeros((xs.shape[1], w.shape[1])), xs)


def attend(q: Any, cache: Any) -> Any:
    keys = jnp.concatenate([cache, q], 1)
    scores = jnp.einsum("bsd,btd->bst", q, keys)
    mask = jnp.tril(jnp.ones(scores.shape[1:], bool), cache.shape[1])
    return jax.nn.softmax(jnp.where(mask, scores, -1e9)) @ keys


def gradient(function: Callable[..., Any], count: int = 1) -> Callable[..., Any]:
    return jax.grad(lambda *args: jnp.sum(function(*args)), tuple(range(count)))


def len_of(x: Any) -> Any:
    return x.shape[0]


def key(implementation: str = "threefry2x32") -> Any:
    return jax.random.key(0, impl=implementation)


IMAGE, KERNEL = "b, h, w, 4", "3, 3, 4, 8"
LARGE = ("h >= 8", "w >= 8")

PROGRAMS = {
    "conv_valid": program(lambda x, k: conv(x, k, (2, 3), "VALID") + 1, IMAGE, KERNEL),
    "conv_same": program(lambda x, k: conv(x, k, (2, 2), "SAME") + 1, IMAGE, KERNEL),
    "conv_same_sparse": program(lambda x, k: conv(x, k, (3, 4), "SAME") + 1, IMAGE, KERNEL),
    "conv_dilated": program(
        lambda x, k: conv(x, k, (1, 2), [(1, 2), (0, -1)], lhs_dilation=(2, 1), rhs_dilation=(1, 2)),
        IMAGE,
        KERNEL,
        given=LARGE,
    ),
    "conv_grouped": program(lambda x, k: conv(x, k, (1, 1), "SAME", feature_group_count=2), IMAGE, "3, 3, 2, 8"),
    "conv_transposed": program(lambda x, k: lax.conv_transpose(x, k, (2, 2), "SAME") + 1, IMAGE, KERNEL),
    "conv_gradient": program(gradient(lambda x, k: conv(x, k, (2, 2), "SAME"), 2), "b, 2*h, 2*w, 4", KERNEL),
    "pool_valid": program(lambda x: max_pool(max_pool(x, "VALID"), "VALID") * 2, IMAGE),
    "pool_same": program(lambda x: max_pool(max_pool(x, "SAME"), "SAME") * 2, IMAGE),
    "pool_gradient": program(gradient(lambda x: max_pool(x, "VALID")), IMAGE, given=LARGE),
    "scan": program(recur, "t, b, 4", "4, 6"),
    "scan_reversed": program(lambda x: lax.scan(lambda c, y: (c + y, c), x[0], x, reverse=True), "t, b"),
    "scan_gradient": program(gradient(lambda xs, w: recur(xs, w)[1], 2), "t, b, 4", "4, 6"),
    "while": program(lambda x: lax.while_loop(lambda y: y.sum() < 9, lambda y: y * 2, x), "n, m"),
    "fori": program(lambda x: lax.fori_loop(0, x.shape[0], lambda i, y: y.at[i].add(1), x), "n, m"),
    "cond": program(lambda x: lax.cond(x.sum() > 0, lambda: x[1:], lambda: x[:-1]), "n, m"),
    "switch": program(lambda i, x: lax.switch(i, [jnp.sin, jnp.cos, jnp.exp], x), "int ", "n"),
    "sort": program(lambda x: (jnp.sort(x, 0), jnp.argsort(x)), "n, m"),
    "top_k": program(lambda x: lax.top_k(x, 2), "n, m", given=("m >= 2",)),
    "top_k_symbolic": program(lambda x: lax.top_k(x, x.shape[1] - 1), "n, m"),
    "approximate_top_k": program(lambda x: lax.approx_max_k(x, x.shape[0]), "n, n + m"),
    "cumulative": program(lambda x: (jnp.cumsum(x, 1), lax.cummax(x, 0, reverse=True)), "n, m"),
    "arg_max": program(lambda x: (jnp.argmax(x, 1), jnp.var(x, 0, keepdims=True)), "n, m"),
    "fft": program(lambda x: jnp.fft.irfft(jnp.fft.rfft(x) * 2) + jnp.fft.fft(x).real, "n, 16"),
    "cholesky": program(jnp.linalg.cholesky, "b, n, n"),
    "qr": program(jnp.linalg.qr, "b, n + m, m"),
    "svd": program(lambda x: jnp.linalg.svd(x, full_matrices=False), "b, n, m"),
    "eigh": program(jnp.linalg.eigh, "b, n, n"),
    "solve": program(jnp.linalg.solve, "b, n, n", "b, n, m"),
    "determinant": program(jnp.linalg.slogdet, "b, 5, 5"),
    "random": program(lambda x: x + jax.random.normal(key(), x.shape), "n, m"),
    "random_rbg": program(lambda x: jax.random.uniform(key("rbg"), x.shape), "n, m"),
    "random_split": program(lambda x: jax.random.key_data(jax.random.split(key(), len_of(x))), "n"),
    "categorical": program(lambda x: jax.random.categorical(key(), x), "n, m"),
    "take": program(lambda x, i: (x[i], jnp.take(x, i, 1)), "n, m", "int k"),
    "take_along": program(lambda x, i: jnp.take_along_axis(x, i, 1), "n, m", "int n, k"),
    "take_gradient": program(gradient(lambda x, i: x[i] ** 2), "n, m", "int b, k"),
    "scatter": program(lambda x, i: x.at[i].max(1.0).at[:, 0].set(2.0), "n, m", "int k"),
    "segments": program(lambda x, i: jax.ops.segment_sum(x, i, num_segments=x.shape[1]), "n, m", "int n"),
    "slices": program(lambda x: (x[1::2], x[::-3], x[-2:], x[:5, ::2], x[3:-1]), "n, m"),
    "moving_slice": program(
        lambda x, i: lax.dynamic_slice(x, (i, 0), (x.shape[1], x.shape[1])) + 1, "n + m, m", "int "
    ),
    "update_slice": program(lambda x, y, i: lax.dynamic_update_slice(x, y, (i, 0)), "n + k, m", "k, m", "int "),
    "pad": program(lambda x: jnp.pad(x, ((1, x.shape[1]), (0, -x.shape[1] % 8))), "n, m"),
    "pad_interior": program(lambda x: lax.pad(x, 0.0, [(1, -1, 2), (0, 0, x.shape[0])]), "n, m"),
    "pad_edge": program(lambda x: jnp.pad(x, 2, "edge"), "n, m"),
    "blocks": program(lambda x: jnp.pad(x, (0, -len_of(x) % 4)).reshape((len_of(x) + 3) // 4, 4), "4*n + 1"),
    "floor_division": program(lambda x: (jnp.ones((len_of(x) - 2) // 2 + 1), jnp.ones((len_of(x) - 9) % 4 + 1)), "h"),
    "symbolic_division": program(
        lambda x: (jnp.ones(x.shape[0] // x.shape[1]), jnp.ones(x.shape[0] % x.shape[1])), "n, m"
    ),
    "resize": program(lambda x: jax.image.resize(x, (2 * x.shape[0], x.shape[1] // 2 + 1), "linear"), "h, w"),
    "resize_nearest": program(lambda x: jax.image.resize(x, (3 * x.shape[0], x.shape[1]), "nearest"), "h, w"),
    "patches": program(
        lambda x: x.reshape(x.shape[0], -1, 8, x.shape[2] // 8, 8).transpose(0, 1, 3, 2, 4),
        "b, 8*h, 8*w",
    ),
    "tiles": program(lambda x: (jnp.tile(x, (2, 3)), jnp.repeat(x, 2, 0), jnp.roll(x, 2), jnp.kron(x, x)), "n, m"),
    "split": program(lambda x: jnp.stack(jnp.split(x, 3, 1)), "n, 3*m"),
    "diagonal": program(lambda x: (jnp.diag(x[0]), jnp.trace(x), jnp.eye(*x.shape)), "n, m"),
    "ranges": program(lambda x: (jnp.arange(1, len_of(x), 3), jnp.diff(x), jnp.outer(x, x)), "n"),
    "non_zero": program(lambda x: jnp.nonzero(x, size=len_of(x)), "n"),
    "bit_cast": program(lambda x: lax.bitcast_convert_type(x * 2, jnp.uint8), "n, m"),
    "special": program(lambda x: lax.erf(x) + lax.lgamma(x) + jnp.arcsinh(x), "n"),
    "checkpoint": program(gradient(jax.checkpoint(lambda x: jnp.sin(x[1:]) * x[:-1])), "n, m"),
    "map": program(lambda x: lax.map(lambda row: jnp.outer(row, row[::2]), x), "n, m"),
    "nested_scan": program(
        lambda x: lax.map(lambda rows: lax.scan(lambda c, r: (c + r, c), rows[0], rows), x),
        "a, b, c",
    ),
    "unrolled_scan": program(lambda x: lax.scan(lambda c, y: (c + y, c), x[0], x, unroll=2), "2*t, b"),
    "vmapped_slice": program(jax.vmap(lambda x, i: lax.dynamic_slice(x, (i,), (len_of(x) // 2,))), "b, 2*n", "int b"),
    "cond_on_size": program(lambda x: lax.cond(jnp.asarray(len_of(x)) > 3, lambda: x * 2, lambda: x[::-1]), "n"),
    "slice_gradient": program(gradient(lambda x: x[1::2, :-1] ** 2), "2*n + 1, m"),
    "pad_gradient": program(gradient(lambda x: lax.pad(x, 0.0, [(1, 2, 1)]) ** 2), "n"),
    "sort_gradient": program(gradient(lambda x: jnp.sort(x) ** 2), "n, m"),
    "mean_pool_gradient": program(
        gradient(lambda x: lax.reduce_window(x, 0.0, lax.add, (1, 2), (1, 2), "VALID")), "b, 2*n"
    ),
    "symbolic_window": program(
        lambda x: lax.reduce_window(x, 0.0, lax.add, (1, len_of(x)), (1, len_of(x)), "VALID") + 1,
        "n, n + m",
    ),
    "symbolic_stride": program(lambda x: x[:, :: len_of(x)] + 1, "n, m"),
    "frames": program(
        lambda x: x[jnp.arange((len_of(x) - 16) // 4 + 1)[:, None] * 4 + jnp.arange(16)],
        "n",
        given=("n >= 16",),
    ),
    "patches_by_convolution": program(
        lambda x: lax.conv_general_dilated_patches(x, (3, 3), (2, 2), "SAME"), "b, 2, h, w"
    ),
    "pad_wrap": program(lambda x: jnp.pad(x, 2, "reflect"), "n", given=("n >= 4",)),
    "median": program(lambda x: jnp.quantile(x, 0.3, 1), "n, m"),
    "one_hot": program(lambda i, x: jax.nn.one_hot(i, len_of(x)) @ x, "int b, s", "v, d"),
    "grid": program(lambda x, y: jnp.stack(jnp.meshgrid(x, y), -1).reshape(-1, 2), "n", "m"),
    "spaced": program(lambda x: jnp.linspace(0, 1, len_of(x)) * x, "n", given=("n >= 2",)),
    "shuffle": program(lambda x: jax.random.randint(key(), x.shape, 0, len_of(x)), "n, m"),
    "gamma": program(lambda x: jax.random.gamma(key(), x), "n, m"),
    "lu": program(lax.linalg.lu, "b, n, m"),
    "inverse_gradient": program(gradient(jnp.linalg.inv), "b, 3, 3"),
    "jacobian": program(jax.jacfwd(lambda x: jnp.cumsum(x) * x), "n"),
    "attention": program(attend, "b, s, 8", "b, p, 8"),
    "attention_gradient": program(gradient(attend, 2), "b, s, 8", "b, p, 8"),
}
