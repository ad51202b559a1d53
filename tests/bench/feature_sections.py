"""Each feature on a small and a large input, through the library, Python, HTTP and a whole process."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path

import onnx
import onnx_inputs
import shaped
from onnx_sections import largest
from report import Setup, duration, table
from simplify_sections import exported_layers
from timing import Client, Runner, call, daemon, library, post_request, process, race

FEATURES = ("analyze", "annotate", "simplify", "sizes", "cost", "diff")


def stored_programs(setup: Setup, layers: int) -> list[Path]:
    """One JAX program as a portable artifact and as `.exported`."""
    import jax

    def network(x: jax.Array, w: jax.Array) -> jax.Array:
        for _ in range(layers):
            x = jax.nn.softmax(x @ w).reshape(x.shape[0], -1, 16).swapaxes(1, 2).reshape(x.shape) + x
        return x

    shapes = jax.export.symbolic_shape("batch, seq, 64"), (64, 64)
    exported = jax.export.export(jax.jit(network))(*(jax.ShapeDtypeStruct(shape, "float32") for shape in shapes))
    forms = {"mlirbc": exported.mlir_module_serialized, "exported": bytes(exported.serialize())}
    return [setup.write(f"layers-{layers}.{ending}", content) for ending, content in forms.items()]


def runners(setup: Setup, client: Client, file: Path, feature: str) -> list[Runner]:
    """Python, HTTP and the command. `diff` compares the file with its own lock file."""
    python = shaped.Library()
    if feature != "diff":
        return [
            call(lambda: getattr(python, feature)(file)),
            client.posting(file, method=feature),
            process(setup.program, feature, "--json", file),
        ]
    old = python.lock(file)
    lock = setup.write("old.lock", json.dumps(old).encode())
    body = json.dumps({"old": old, file.suffix[1:]: base64.b64encode(file.read_bytes()).decode()})
    request = post_request("/v1/diff", "application/json", body.encode())
    return [
        call(lambda: python.diff(lock, file)),
        call(lambda: client.exchange(request)),
        process(setup.program, "diff", "--json", lock, file),
    ]


def folder_row(setup: Setup, file: Path, count: int) -> list[object]:
    """Only the command takes a folder. The library's figure is for as many analyses."""
    folder = setup.scratch / f"copies-of-{file.name}"
    folder.mkdir()
    for i in range(count):
        (folder / f"{i}{file.suffix}").hardlink_to(file)
    with library(setup.build, file) as ours:
        one, whole = race(ours("analyze"), process(setup.program, "check", "--threads=1", folder), rounds=3)
    return [file.name, f"check {count} files", duration(count * one), "", "", duration(whole)]


def weights_row(setup: Setup, client: Client) -> list[object]:
    """Python is given a `ModelProto`."""
    file = setup.write("32-MiB-of-weights.onnx", onnx_inputs.heavy(32 << 20))
    model = onnx.load(file)
    with library(setup.build, file, ["with=cost"]) as ours:
        others = runners(setup, client, file, "cost")[1:]
        seconds = race(ours("cost"), call(lambda: shaped.Library().cost(model)), *others, rounds=3)
    return [file.name, "cost", *map(duration, seconds)]


def features(setup: Setup) -> None:
    models = [setup.write("layers-5.onnx", exported_layers(5))]
    models.append(setup.write(largest(setup).name, largest(setup).read_bytes()))

    def rows(client: Client) -> Iterator[list[object]]:
        for file in (*models, *stored_programs(setup, 1), *stored_programs(setup, 100)):
            for feature in FEATURES:
                with library(setup.build, file, ["with=cost"] if feature in ("cost", "diff") else []) as ours:
                    in_process = ours("answer" if feature == "analyze" else feature)
                    seconds = race(in_process, *runners(setup, client, file, feature), rounds=3)
                yield [file.name, feature, *map(duration, seconds)]
        for file in models:
            yield folder_row(setup, file, 50)
        yield weights_row(setup, client)

    with daemon(setup.build) as port:
        table("Each feature", ["input", "work", "library", "Python", "HTTP", "process"], rows(Client(port)))
