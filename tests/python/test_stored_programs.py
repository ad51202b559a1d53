"""A JAX program gives one answer as text, as a portable artifact, as VHLO text and as `.exported`.

Set SHAPED_JAX_PROGRAMS=all to run every program, and not only a few of each kind.
"""

import base64
import dataclasses
import json
import os
import subprocess
import urllib.request

import pytest
from processes import ROOT, serving

jax = pytest.importorskip("jax")

import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
from jax._src.interpreters import mlir  # noqa: E402
from jax._src.lib import _jax  # noqa: E402
from jax_programs import PROGRAMS, program  # noqa: E402
from jaxlib.mlir import ir  # noqa: E402
from jaxlib.mlir.dialects import stablehlo  # noqa: E402
from sharded_programs import MESH, SHARDED  # noqa: E402
from test_jax_exports import SHAPED, evaluate  # noqa: E402

FORMS = ROOT / "tests/stored/sharded_forms.mlir"
EVERY = PROGRAMS | {f"sharded_{name}": one for name, one in SHARDED.items()}
QUICK = "conv_gradient scan top_k qr scatter sharded_constraints sharded_ring sharded_nested".split()
NAMES = EVERY if os.environ.get("SHAPED_JAX_PROGRAMS") else QUICK


def arguments_of(one, sizes=None):
    scope = jax.export.SymbolicScope(one.constraints)
    shapes = [jax.export.symbolic_shape(shape.removeprefix("int "), scope=scope) for shape in one.shapes]
    return [
        jax.ShapeDtypeStruct(
            [evaluate(size, sizes) for size in shape] if sizes else shape,
            "int32" if written.startswith("int ") else "float32",
        )
        for shape, written in zip(shapes, one.shapes)
    ]


def export(one):
    function = jax.jit(lambda *arguments: jax.tree.leaves(one.function(*arguments)))
    return jax.export.export(function, platforms=["cpu"])(*arguments_of(one))


def artifact_of(exported, version):
    return _jax.mlir.serialize_portable_artifact(exported.mlir_module(), version, True)


def input_options(exported):
    shapes = [exported.in_avals[i].shape for i in exported.module_kept_var_idx]
    return [f"--input=arg{i}={','.join(map(str, shape))}" for i, shape in enumerate(shapes) if shape]


def shaped(command, form, content, *options, status=0):
    content = content.encode() if isinstance(content, str) else bytes(content)
    done = subprocess.run([SHAPED, command, "--from", form, "-", *options], input=content, capture_output=True)
    assert done.returncode == status, done.stderr or done.stdout[-2000:]
    return (done.stdout if status < 2 else done.stderr).decode()


def analyze(form, content, *options):
    return json.loads(shaped("analyze", form, content, "--json", *options))


def summary(answer):
    """All that does not depend on how values are named, or on the casts that VHLO text keeps."""
    return {
        "pieces": {json.dumps(value.get("device_shape")) for value in answer["values"]},
        "types": {json.dumps([value.get("dtype"), value.get("shape")]) for value in answer["values"]},
        "outputs": [output.get("shape") for output in answer["outputs"]],
        "requires": sorted(one["condition"] for one in answer["requires"]),
        "verdicts": {(op["op"], json.dumps(op["speculation"])) for op in answer["ops"] if "cast" not in op["op"]},
        "diagnostics": answer["diagnostics"],
    }


def vhlo_texts(artifact):
    with mlir.make_ir_context() as context:
        stablehlo.deserialize_portable_artifact(context, artifact)  # loads the dialect
        module = ir.Module.parse(artifact)
        return [module.operation.get_asm(print_generic_op_form=generic) for generic in (False, True)]


@pytest.mark.parametrize("name", NAMES)
def test_every_form_gives_one_answer(name):
    exported = export(EVERY[name])
    options, current = input_options(exported), artifact_of(exported, stablehlo.get_current_version())
    expected = summary(analyze("mlir", exported.mlir_module(), *options))
    assert summary(analyze("exported", exported.serialize())) == expected
    assert summary(analyze("mlirbc", current, *options)) == expected
    for text in vhlo_texts(current):
        assert summary(analyze("mlir", text, *options)) == expected
    oldest = "1.1.0" if "_batching_dims" in exported.mlir_module() else "1.0.0"  # which brought those to gather
    for version in (oldest, "1.5.0", "1.9.0") if name in PROGRAMS else ():
        assert summary(analyze("mlirbc", artifact_of(exported, version), *options))["outputs"] == expected["outputs"]
    printed = shaped("convert", "exported", exported.serialize(), "--to=mlir")
    assert summary(analyze("mlir", printed, *options)) == expected
    with mlir.make_ir_context():
        assert ir.Module.parse(printed).operation.verify()
    converted = analyze("json", shaped("convert", "exported", exported.serialize()))
    assert summary(converted)["outputs"] == expected["outputs"]


def test_an_output_has_the_piece_that_its_sharding_gives():
    rows = jax.sharding.NamedSharding(MESH, jax.sharding.PartitionSpec(("data", "model")))
    function = jax.jit(lambda x: jnp.tile(x, (2, 1)), out_shardings=rows)
    exported = jax.export.export(function, platforms=["cpu"])(*arguments_of(program(function, "4*b, n")))
    for answer in (
        analyze("exported", exported.serialize()),
        analyze("mlir", exported.mlir_module(), *input_options(exported)),
    ):
        assert [output["device_shape"] for output in answer["outputs"]] == [["b", "n"]]


@pytest.mark.parametrize("name", SHARDED)
def test_sharded_shapes_are_those_that_jax_traces_at_one_size(name):
    answer = analyze("exported", export(SHARDED[name]).serialize())
    assert not answer["diagnostics"]
    assert all(symbol["origin"] == "input" for symbol in answer["symbols"])
    assert all(None not in value["shape"] for value in answer["values"])
    sizes = {symbol["name"]: 3 + 2 * i for i, symbol in enumerate(answer["symbols"])}
    traced = jax.tree.leaves(jax.eval_shape(SHARDED[name].function, *arguments_of(SHARDED[name], sizes)))
    stated = [tuple(evaluate(size, sizes) for size in output["shape"]) for output in answer["outputs"]]
    assert stated == [output.shape for output in traced]
    fixed = jax.jit(SHARDED[name].function, keep_unused=True).trace(*arguments_of(SHARDED[name], sizes))
    written = fixed.lower(lowering_platforms=("cpu",)).as_text()
    for value in answer["values"]:
        if value["dtype"] == "f32":
            assert f"<{''.join(f'{evaluate(size, sizes)}x' for size in value['shape'])}f32>" in written, value


def with_constants(x):
    generator = np.random.default_rng(0)
    dtypes = (jnp.float32, jnp.bfloat16, jnp.float16, jnp.float8_e4m3fn, jnp.int8, jnp.int4, jnp.uint32, jnp.complex64)
    constants = [
        jnp.asarray(generator.uniform(0, 7, shape)).astype(dtype) for dtype in dtypes for shape in ((), (2, 3), (70, 3))
    ]
    constants += [generator.random((rows, 3)) < 0.5 for rows in (1, 2, 70)]
    constants.append(np.array([np.nan, -np.inf, -1e-38], np.float32))
    return [
        jnp.real(jnp.where(x > 0, constant, constant[::-1] if constant.ndim else constant)).astype("float32")
        for constant in constants
    ]


def test_printed_text_gives_the_same_numbers():
    x = np.array([1, -2, 3], np.float32)
    exported = jax.export.export(jax.jit(with_constants))(x)
    printed = shaped("convert", "exported", exported.serialize(), "--to=mlir")
    artifact = _jax.mlir.serialize_portable_artifact(printed, stablehlo.get_current_version(), True)
    again = dataclasses.replace(exported, mlir_module_serialized=artifact)
    for ours, theirs in zip(again.call(x), exported.call(x), strict=True):
        assert np.asarray(ours).tobytes() == np.asarray(theirs).tobytes()


def test_inputs_are_named_past_platforms_and_keys():
    shape = jax.export.symbolic_shape("b, n")
    keys = jax.eval_shape(
        lambda x: jax.random.split(jax.random.key(0), x.shape[0]), jax.ShapeDtypeStruct(shape, "int32")
    )
    function = jax.jit(lambda keys, x: (keys, jnp.ones((x.shape[1] ** 2 // 3, jax.core.max_dim(*x.shape)))))
    exported = jax.export.export(function, platforms=["cpu", "cuda"])(keys, jax.ShapeDtypeStruct(shape, "float32"))
    answer = analyze("exported", exported.serialize())
    assert [one["shape"] for one in answer["inputs"]] == [[], ["b", 2], ["b", "n"]]
    assert [one["shape"] for one in answer["outputs"]] == [["b", 2], ["n*n//3", "max(b, n)"]]
    assert not answer["diagnostics"]


def test_stored_output_shapes_are_checked_and_not_copied():
    stored = bytes(export(program(lambda x: jnp.tile(x, 7), "n")).serialize())
    assert b"7*n\0" in stored
    answer = analyze("exported", stored.replace(b"7*n\0", b"9*n\0"))
    assert answer["outputs"][0]["shape"] == ["7*n"]
    assert [one["code"] for one in answer["diagnostics"]] == ["stale-shape"]


def test_annotate_writes_text_that_verifies():
    stored = export(program(lambda x: jnp.tile(x, (2, 1)), "n, m")).serialize()
    text = shaped("annotate", "exported", stored, "--bind=n=5")
    assert "tensor<10x?xf32>" in text and "shape_assertion" in text
    with mlir.make_ir_context():
        assert ir.Module.parse(text).operation.verify()


@pytest.mark.parametrize("name", SHARDED)
def test_rewritten_sharded_programs_verify(name):
    stored = export(SHARDED[name]).serialize()
    binds = [f"--bind={symbol['name']}=3" for symbol in analyze("exported", stored)["symbols"]]
    with mlir.make_ir_context():
        for command in ("annotate", "simplify"):
            for options in ([], binds[:1], binds):
                assert ir.Module.parse(shaped(command, "exported", stored, *options)).operation.verify()


@pytest.mark.parametrize(
    "form, media_type, path",
    [
        ("exported", "application/x-jax-exported", "examples/sharded_product.exported"),
        ("mlirbc", "application/x-mlir-bytecode", "tests/stored/sharded_forms.mlirbc"),
    ],
)
def test_the_daemon_takes_stored_programs(form, media_type, path):
    stored = (ROOT / path).read_bytes()
    expected = analyze(form, stored)
    with serving() as daemon:

        def send(route, body, sent_type=media_type, method="POST"):
            request = urllib.request.Request(daemon.url.rstrip("/") + route, body, {"Content-Type": sent_type})
            request.method = method
            with urllib.request.urlopen(request) as reply:
                return reply.headers.get_content_type(), reply.read().decode()

        assert json.loads(send("/v1/analyze", stored)[1]) == expected
        assert send("/v1/convert?to=mlir", stored) == ("text/x-mlir", shaped("convert", form, stored, "--to=mlir"))
        assert send("/v1/annotate", stored)[0] == "text/x-mlir"
        call = {"jsonrpc": "2.0", "id": 1, "method": "analyze", "params": {form: base64.b64encode(stored).decode()}}
        assert json.loads(send("/rpc", json.dumps(call).encode(), "application/json")[1])["result"] == expected
        send("/v1/documents/a", stored, method="PUT")
        kept = json.loads(send("/v1/documents/a", None, method="GET")[1])
        assert summary(kept) == summary(expected)


def test_text_never_replaces_a_stored_program(tmp_path):
    stored, path = (ROOT / "examples/sharded_product.exported").read_bytes(), tmp_path / "f.exported"
    path.write_bytes(stored)
    assert subprocess.run([SHAPED, "annotate", path, "-o", path], capture_output=True).returncode == 2
    assert path.read_bytes() == stored


def test_vhlo_text_gets_no_op_of_another_spelling():
    exported = export(program(lambda i, x: x[i], "int ", "n"))
    text, _ = vhlo_texts(artifact_of(exported, "1.0.0"))
    assert "stablehlo." not in shaped("annotate", "mlir", text, "--value=arg0=1")
    assert "vhlo" not in shaped("simplify", "mlir", text, "--value=arg0=1")


def test_two_vhlo_types_that_touch_are_a_syntax_error():
    text = "func.func @f(%x: !vhlo.f32_v1!vhlo.f32_v1) { return }"
    assert [one["code"] for one in json.loads(shaped("analyze", "mlir", text, "--json", status=1))["diagnostics"]] == [
        "syntax"
    ]


def normal_form(text):
    with mlir.make_ir_context():
        module = ir.Module.parse(text)
        assert module.operation.verify()
        return "\n".join(sorted(str(module).replace(" public ", " ").splitlines()))  # a mesh may come first or last


@pytest.mark.parametrize("name", [*NAMES, "forms", "constants"])
def test_vhlo_text_becomes_the_program_that_its_artifact_does(name):
    one = program(with_constants, "") if name == "constants" else EVERY.get(name)
    artifact = artifact_of(export(one), stablehlo.get_current_version()) if one else forms_artifact()
    expected = normal_form(shaped("convert", "mlirbc", artifact, "--to=mlir"))
    for text in vhlo_texts(artifact):
        assert normal_form(shaped("convert", "mlir", text, "--to=mlir")) == expected
        assert "vhlo" not in normal_form(shaped("simplify", "mlir", text))


def test_an_export_is_guarded_in_its_own_names_for_sizes():
    exported = export(program(lambda x: -x, "rows, 3"))
    assert "shaped.assumes: rows <= 8" in shaped("simplify", "exported", exported.serialize(), "--assume=rows <= 8")


def test_bytecode_of_another_dialect_is_named():
    with mlir.make_ir_context():
        bytecode = mlir.module_to_bytecode(ir.Module.parse(export(PROGRAMS["pad"]).mlir_module()))
    message = shaped("analyze", "mlirbc", bytecode, status=2)
    assert "`stablehlo` dialect" in message and "mlir-opt" in message


def forms_artifact():
    with mlir.make_ir_context():
        text = str(ir.Module.parse(FORMS.read_text()))
    return _jax.mlir.serialize_portable_artifact(text, stablehlo.get_current_version(), True)


def test_each_of_shardys_ops_is_read_and_printed():
    artifact, expected = forms_artifact(), summary(analyze("mlir", FORMS.read_text()))
    with mlir.make_ir_context() as context:
        generic = ir.Module.parse(FORMS.read_text()).operation.get_asm(print_generic_op_form=True)
        ours = str(ir.Module.parse(shaped("convert", "mlirbc", artifact, "--to=mlir"))).replace(" public ", " ")
        theirs = str(stablehlo.deserialize_portable_artifact(context, artifact))
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())
    assert summary(analyze("mlir", generic)) == summary(analyze("mlirbc", artifact)) == expected


if __name__ == "__main__":
    jax.config.update("jax_traceback_in_locations_limit", 0)  # locations would name this machine's files
    FORMS.with_suffix(".mlirbc").write_bytes(forms_artifact())
    (ROOT / "examples/sharded_product.exported").write_bytes(export(SHARDED["product"]).serialize())
