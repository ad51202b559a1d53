"""Small JAX programs over a 4 x 2 mesh, which needs no devices to be exported."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import AbstractMesh, AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from jax_programs import program

MESH = AbstractMesh((4, 2), ("data", "model"))
EXPLICIT = AbstractMesh((4, 2), ("data", "model"), axis_types=(AxisType.Explicit,) * 2)


def constrain(x: Any, *axes: Any) -> Any:
    return lax.with_sharding_constraint(x, NamedSharding(MESH, P(*axes)))


def mapped(function: Callable[..., Any], ins: Any, outs: Any, **options: Any) -> Callable[..., Any]:
    return jax.shard_map(function, mesh=MESH, in_specs=ins, out_specs=outs, check_vma=False, **options)


def ring(x: Any) -> Any:
    def step(state: Any, _: Any) -> Any:
        state = lax.ppermute(state, "data", [(i, (i + 1) % 4) for i in range(4)])
        return state, state.sum(0)

    return lax.scan(step, x, None, length=4)


def nested(x: Any) -> Any:
    inner = jax.shard_map(
        lambda y: jnp.tile(y, (1, 3)), in_specs=P(None, "model"), out_specs=P(None, "model"), axis_names={"model"}
    )
    return mapped(lambda y: inner(y[1:]), P("data"), P("data"), axis_names={"data"})(x)


def explicit(x: Any) -> Any:
    with jax.sharding.use_abstract_mesh(EXPLICIT):
        y = jax.sharding.reshard(x, P("data", "model"))
        y = jax.sharding.reshard(jnp.tanh(y) + jnp.ones(y.shape), P(None, "data")).sum(0)
    return constrain(y, None)


ROWS, BOTH = P("data"), P("data", "model")

SHARDED = {
    "constraints": program(lambda x: constrain(constrain(x, "data", P.UNCONSTRAINED).T @ x, None, "model"), "4*b, 2*n"),
    "uneven_constraint": program(lambda x: constrain(jnp.pad(x, 1), ("data", "model"))[1:] * 2, "n, m"),
    "explicit": program(explicit, "4*b, 4*n"),
    "product": program(
        mapped(lambda x, w: lax.psum(x @ w, "model") + 1, (BOTH, P("model")), ROWS), "4*b, 2*k", "2*k, n"
    ),
    "gather": program(mapped(lambda x: lax.all_gather(x, "data", tiled=True)[1:], BOTH, P(None, "model")), "4*b, 2*n"),
    "scatter": program(
        mapped(lambda x: lax.psum_scatter(x, "model", scatter_dimension=1, tiled=True), ROWS, BOTH), "4*b, 2*n"
    ),
    "exchange": program(mapped(lambda x: lax.all_to_all(x, "data", 1, 0, tiled=True) + 1, ROWS, ROWS), "4*b, 4*n"),
    "ring": program(mapped(ring, ROWS, (ROWS, P(None, "data"))), "4*b, n"),
    "position": program(
        mapped(lambda x: jnp.arange(x.shape[0] + 1) + lax.axis_index("data"), P(("data", "model")), ROWS), "8*b"
    ),
    "nested": program(nested, "4*b, 2*n"),
    "gradient": program(
        jax.grad(lambda w, x: mapped(lambda w, x: jnp.tanh(x @ w), (P(), ROWS), ROWS)(w, x).sum()), "k, n", "4*b, k"
    ),
}
