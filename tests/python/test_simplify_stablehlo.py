"""Simplified StableHLO verifies, and gives the original's numbers in XLA, with sizes given or open.

Set SHAPED_JAX_PROGRAMS=all to run every program, and not only a few of each kind.
"""

import os
import subprocess

import pytest

jax = pytest.importorskip("jax")

import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import xla  # noqa: E402
from jax import lax  # noqa: E402
from jax_programs import PROGRAMS, program  # noqa: E402
from test_jax_exports import evaluate, export  # noqa: E402

QUICK = (
    "conv_same scan cond_on_size top_k_symbolic approximate_top_k cumulative qr random_rbg take "
    "moving_slice pad_interior floor_division"
).split()
SIZES = dict(a=2, b=2, c=3, d=3, h=9, k=2, m=3, n=17, p=2, s=3, t=3, v=4, w=10)
# StableHLO's own refinement leaves a `?` in this one, so there is nothing to compare with.
ALL = [name for name in PROGRAMS if name != "bit_cast"]


def check(text, shapes, folder):
    """Returns the static text, and that with open sizes."""
    arguments = xla.random_arguments(text, shapes)
    expected = xla.run(xla.refine(text, arguments), arguments)
    static, dynamic = xla.simplify(text, folder, *xla.size_options(arguments)), xla.simplify(text, folder)
    xla.assert_static(static)
    xla.assert_same(xla.run(static, arguments), expected)
    xla.assert_same(xla.run(xla.refine(dynamic, arguments), arguments), expected)
    return static, dynamic


def check_program(given, folder):
    text, shapes = export(given)
    return check(text, [[evaluate(size, SIZES) for size in shape] for shape in shapes], folder)


@pytest.mark.parametrize("name", ALL if os.environ.get("SHAPED_JAX_PROGRAMS") else QUICK)
def test_a_jax_program_gives_the_same_numbers(name, tmp_path):
    check_program(PROGRAMS[name], tmp_path)


def test_integers_that_wrap_around_are_not_folded_as_sizes(tmp_path):
    def wrap(x):
        n = jnp.asarray(x.shape[0], "int32")
        narrow = (n * 9).astype("int8")
        below = n.astype("uint32") - jnp.uint32(20)
        return narrow < 0, narrow.astype("int32"), below > 5, below // 7

    check_program(program(wrap, "n"), tmp_path)


@pytest.mark.parametrize(
    ("function", "op", "count"),
    [
        (lambda x: lax.pad(x, 0.0, [(0, 0, 0)] * 2), "pad", 0),
        (lambda x: lax.pad(x, 0.0, [(1, -1, 0)] * 2), "pad", 1),
        (lambda x: x.T, "transpose", 1),
        (lambda x: x.reshape(-1).reshape(x.shape), "reshape", 0),
    ],
)
def test_only_an_op_that_changes_nothing_goes(function, op, count, tmp_path):
    static, _ = check_program(program(function, "m, m"), tmp_path)
    assert static.count(f"stablehlo.{op} ") == count


# Assertions


def test_a_false_assertion_refuses_the_graph(tmp_path):
    (tmp_path / "in.mlir").write_text(export(PROGRAMS["split"])[0])
    command = [xla.SHAPED, "simplify", tmp_path / "in.mlir", "--input=arg0=2,7", "-o", tmp_path / "out.mlir"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "always fails" in done.stderr
    assert not (tmp_path / "out.mlir").exists()


@pytest.mark.parametrize("options", [(), ("--input=arg0=2,w",), ("--input=arg0=n,3*m", "--input=arg1=m")])
@pytest.mark.parametrize("shapes", [[[2, 7], [2]], [[2, 6], [3]], [[2, 0], [0]]])
def test_an_open_assertion_still_refuses(options, shapes, tmp_path):
    text, _ = export(program(lambda x, y: (-x, -y), "n, 3*m", "m"))
    simplified = xla.simplify(text, tmp_path, *options)
    xla.refine(simplified, xla.random_arguments(text, [[2, 6], [2]]))
    with pytest.raises(Exception) as refusal:
        xla.refine(simplified, xla.random_arguments(text, shapes))
    assert "do not match the polymorphic shapes" in str(refusal.value.__cause__)


# Functions

TWO_SIZES = """
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %0 = call @outer(%arg0, %one, %two) : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %1 = call @outer(%arg1, %one, %two) : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %2 = call @outer(%arg1, %two, %one) : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0, %1, %2 : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}
func.func private @outer(%x: tensor<?xf32>, %low: tensor<1xi32>, %high: tensor<1xi32>) -> tensor<?xf32> {
  %0 = call @pad(%x, %low, %high) : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func private @pad(%x: tensor<?xf32>, %low: tensor<1xi32>, %high: tensor<1xi32>) -> tensor<?xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %none = stablehlo.constant dense<0> : tensor<1xi32>
  %0 = stablehlo.dynamic_pad %x, %zero, %low, %high, %none
      : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
"""


@pytest.mark.parametrize("form", [str, xla.generic_form, lambda text: text.replace("\n", "\r\n")])
@pytest.mark.parametrize("first", [2, 5])
def test_a_function_is_cloned_for_each_list_of_sizes(form, first, tmp_path):
    x, y = arguments = xla.random_arguments(TWO_SIZES, [[first], [5]])
    static = xla.simplify(form(TWO_SIZES), tmp_path, *xla.size_options(arguments))
    xla.assert_static(static)
    xla.assert_same(xla.run(static, arguments), [np.pad(x, (1, 2)), np.pad(y, (1, 2)), np.pad(y, (2, 1))])


def test_a_size_is_stated_although_a_shared_function_needs_its_question_mark(tmp_path):
    partial = xla.simplify(TWO_SIZES, tmp_path, "--input=arg0=2")
    assert "@main(%arg0: tensor<2xf32>, %arg1: tensor<?xf32>)" in partial
    xla.assert_static(xla.simplify(partial, tmp_path, "--input=arg1=5"))


def calls_of_a_function_with_a_weight(body, weight_bytes):
    return f"""func.func @main(%x: tensor<?xf32>, %w: tensor<f32>, %more: tensor<i1>) {{ {body} return }}
    func.func private @f(%x: tensor<?xf32>, %w: tensor<f32>) -> tensor<?xf32> {{
      %weight = stablehlo.constant dense<"0x{"01" * weight_bytes}"> : tensor<{weight_bytes}xi8>
      %tanh = stablehlo.tanh %w : tensor<f32>
      stablehlo.custom_call @use(%x, %weight, %tanh) {{has_side_effect = true}}
          : (tensor<?xf32>, tensor<{weight_bytes}xi8>, tensor<f32>) -> ()
      return %x : tensor<?xf32>
    }}"""


def copies_of_the_weight(text, folder, *options):
    (folder / "in.mlir").write_text(text)
    command = [xla.SHAPED, "simplify", folder / "in.mlir", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.count('dense<"0x')


CALL = "func.call @f({}, %w) : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>"


@pytest.mark.parametrize(("weight_bytes", "copies"), [(1000, 20), (1 << 20, 3)])
def test_clones_stay_in_proportion_to_the_file(weight_bytes, copies, tmp_path):
    slices = "".join(
        f"%s{i} = stablehlo.slice %x [0:{i}] : (tensor<?xf32>) -> tensor<?xf32>\n%r{i} = {CALL.format(f'%s{i}')}\n"
        for i in range(20)
    )
    text = calls_of_a_function_with_a_weight(slices, weight_bytes)
    assert copies_of_the_weight(text, tmp_path, "--input=x=20") == copies


@pytest.mark.parametrize(("weight_bytes", "copies"), [(1000, 2), (100_000, 1)])
def test_a_large_weight_is_not_copied_to_hoist(weight_bytes, copies, tmp_path):
    loop = f"""%first = {CALL.format("%x")}
      %r = stablehlo.while(%y = %x) : tensor<?xf32> cond {{ stablehlo.return %more : tensor<i1> }} do {{
        %s = stablehlo.sine %y : tensor<?xf32>
        %next = {CALL.format("%s")}
        stablehlo.return %next : tensor<?xf32>
      }}"""
    assert copies_of_the_weight(calls_of_a_function_with_a_weight(loop, weight_bytes), tmp_path) == copies


BRANCH_ON_SIZE = """
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %n = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %four = stablehlo.constant dense<4> : tensor<i32>
  %is_long = stablehlo.compare GE, %n, %four : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %0 = "stablehlo.if"(%is_long) ({
    %1 = stablehlo.slice %arg0 [0:4] : (tensor<?xf32>) -> tensor<?xf32>
    stablehlo.return %1 : tensor<?xf32>
  }, {
    %1 = stablehlo.abs %arg0 : tensor<?xf32>
    stablehlo.return %1 : tensor<?xf32>
  }) : (tensor<i1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
"""


@pytest.mark.parametrize("size", [2, 6])
def test_a_branch_that_sizes_decide_is_inlined(size, tmp_path):
    (x,) = arguments = xla.random_arguments(BRANCH_ON_SIZE, [[size]])
    static = xla.simplify(BRANCH_ON_SIZE, tmp_path, f"--input=arg0={size}")
    xla.assert_static(static)
    xla.assert_same(xla.run(static, arguments), [x[:4] if size >= 4 else abs(x)])


MOVING_SLICE = """
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<1xi32>) -> tensor<?xf32> {
  %five = stablehlo.constant dense<5> : tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %end = stablehlo.add %arg1, %five : tensor<1xi32>
  %0 = stablehlo.real_dynamic_slice %arg0, %arg1, %end, %two
      : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %1 = stablehlo.tuple %0 : tuple<tensor<?xf32>>
  %2 = stablehlo.get_tuple_element %1[0] : (tuple<tensor<?xf32>>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
"""


def test_a_strided_slice_from_a_start_that_data_decides(tmp_path):
    static = xla.simplify(MOVING_SLICE, tmp_path, "--input=arg0=9")
    xla.assert_static(static)
    x = np.arange(9, dtype="float32")
    xla.assert_same(xla.run(static, [x, np.array([4], "int32")]), [x[4:9:2]])


# Loops


def heavy(w):
    return jnp.tanh(w @ w.T).sum(0)


def counted(x, w):
    return lax.fori_loop(0, x.shape[0], lambda i, y: y + heavy(w) * jnp.where(x > 0, x, 1.0), x)


def through_calls(x, w):
    step = jax.jit(lambda y, w: (y + jax.jit(heavy)(w), w))
    return lax.fori_loop(0, 3, lambda i, carried: step(*carried), (x, w))[0]


def nested(x, w):
    def outer(i, y):
        return lax.fori_loop(0, x.shape[1], lambda j, z: z + heavy(w) * jnp.sin(y), y)

    return lax.fori_loop(0, x.shape[0], outer, x)


def shared_body(x, w):
    step = jax.jit(lambda y, w: y + heavy(w))
    return step(lax.fori_loop(0, 3, lambda i, y: step(y, w), x), 2 * w)


@pytest.mark.parametrize(
    ("function", "left"),
    [
        (counted, [["add", "add"]]),
        (through_calls, [["add", "add"]]),
        (shared_body, [["add", "add"]]),
        (nested, [["add", "multiply", "sine", "while"], ["add", "add"]]),
    ],
)
def test_only_the_counter_and_the_ops_on_the_carried_value_stay(function, left, tmp_path):
    for text in check_program(program(function, "n, m", "m, k"), tmp_path):
        assert [sorted(ops) for ops in xla.ops_in_loops(text)] == left


# The loop runs `%arg2` times, and perhaps never. `%sum` needs the two sizes to be equal, and only
# that makes `%product` safe, so neither may leave the outer loop.
CARRIES_A_PROOF = """
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<i32>) -> tensor<?xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %y = %arg0) : tensor<i32>, tensor<?xf32> cond {
    %more = stablehlo.compare LT, %i, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %sum = stablehlo.add %arg0, %arg1 : tensor<?xf32>
    %1:4 = stablehlo.while(%j = %zero, %z = %sum, %a = %arg0, %b = %arg1)
        : tensor<i32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32> cond {
      %more = stablehlo.compare LT, %j, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %product = stablehlo.multiply %a, %b : tensor<?xf32>
      %safe = stablehlo.sine %a : tensor<?xf32>
      %more = stablehlo.maximum %product, %safe : tensor<?xf32>
      %next = stablehlo.subtract %z, %more : tensor<?xf32>
      %k = stablehlo.add %j, %one : tensor<i32>
      stablehlo.return %k, %next, %a, %b : tensor<i32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
    }
    %k = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %k, %1#1 : tensor<i32>, tensor<?xf32>
  }
  return %0#1 : tensor<?xf32>
}
"""


def test_an_op_that_may_fail_stays_in_a_loop_that_may_not_run(tmp_path):
    assert xla.ops_in_loops(xla.simplify(CARRIES_A_PROOF, tmp_path)) == [
        ["add", "while", "add"],
        ["multiply", "maximum", "subtract", "add"],
    ]
    same_sizes = xla.simplify(CARRIES_A_PROOF, tmp_path, "--input=arg0=n", "--input=arg1=n")
    assert xla.ops_in_loops(same_sizes) == [["while", "add"], ["subtract", "add"]]


def test_an_effect_stays_in_its_loop(tmp_path):
    call = "stablehlo.custom_call @log(%a) {has_side_effect = true} : (tensor<?xf32>) -> tensor<?xf32>"
    text = CARRIES_A_PROOF.replace("stablehlo.sine %a : tensor<?xf32>", call)
    assert "custom_call" in xla.ops_in_loops(xla.simplify(text, tmp_path, "--input=arg0=4", "--input=arg1=4"))[1]


SCF = """
func.func @main(%n: index, %d: index, %m: memref<4xindex>, %t: tensor<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0, %same = %d) -> (index, index) {
    %size = tensor.dim %t, %c0 : tensor<?xf32>
    %square = arith.muli %same, %size : index
    %tile = affine.min affine_map<()[s0] -> (16, s0)>()[%size]
    %quotient = arith.divui %n, %same : index
    %before = memref.load %m[%c0] : memref<4xindex>
    memref.store %i, %m[%c0] : memref<4xindex>
    %after = memref.load %m[%c0] : memref<4xindex>
    %a = arith.addi %square, %quotient : index
    %b = arith.subi %before, %after : index
    %c = arith.addi %a, %b : index
    %next = arith.addi %sum, %c : index
    scf.yield %next, %same : index, index
  }
  return %r#0, %r#1 : index, index
}
"""


def test_scf_for_keeps_traps_and_memory_accesses(tmp_path):
    (tmp_path / "in.mlir").write_text(SCF)
    command = [xla.SHAPED, "simplify", tmp_path / "in.mlir", "-o", tmp_path / "out.mlir"]
    table = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert table.splitlines()[-1].split() == ["in", "loops", "12", "9"]
    outside, inside = (tmp_path / "out.mlir").read_text().split("scf.for")
    assert "tensor.dim" in outside and "affine.min" in outside and "arith.muli %d, %size" in outside
    assert "arith.divui" in inside and inside.count("memref.load") == 2


# Shardings


@pytest.mark.parametrize("uses_shardy", [True, False])
def test_a_sharded_program_becomes_static(uses_shardy, tmp_path):
    mesh = jax.make_mesh((1,), ("x",), axis_types=(jax.sharding.AxisType.Auto,))
    rows = jax.sharding.PartitionSpec("x")

    def sharded(x):
        x = lax.with_sharding_constraint(x + 1, jax.sharding.NamedSharding(mesh, rows))
        return jax.shard_map(lambda y: y.reshape(-1) * 2, mesh=mesh, in_specs=rows, out_specs=rows)(x)

    with jax._src.config.use_shardy_partitioner(uses_shardy):
        text, _ = export(program(sharded, "n, m"))
    (x,) = arguments = xla.random_arguments(text, [[4, 3]])
    static = xla.simplify(text, tmp_path, "--input=arg0=4,3")
    xla.assert_static(static)
    xla.assert_same(xla.run(static, arguments), [(x + 1).reshape(-1) * 2])
