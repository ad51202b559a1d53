"""ONNX, beside onnx.shape_inference's C++ entry point with data propagation."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import onnx
import onnx_inputs
from onnx.onnx_cpp2py_export import shape_inference
from report import Setup, duration, mebibytes, table, times
from timing import Client, Runner, call, daemon, library, peak_memory, process, race

LARGE = 1000  # nodes


def peer(file: Path) -> Runner:
    source = file.read_bytes()
    return call(lambda: shape_inference.infer_shapes(source, False, False, True))


def peer_command(file: Path, scratch: Path) -> list[str | Path]:
    code = "import onnx, sys; onnx.shape_inference.infer_shapes_path(*sys.argv[1:], data_prop=True)"
    return [sys.executable, "-c", code, file, scratch / "inferred.onnx"]


def node_count(file: Path) -> int:
    return len(onnx.load(file, load_external_data=False).graph.node)


def as_json(setup: Setup, file: Path) -> Path:
    done = subprocess.run([setup.program, "convert", file], capture_output=True, check=True)
    return setup.write(f"{file.stem}.json", done.stdout)


def compare(setup: Setup, title: str, files: list[Path]) -> None:
    ratios: dict[str, list[float]] = {"library": [], "HTTP": [], "JSON over HTTP": []}

    def rows(client: Client) -> Iterator[list[object]]:
        for file in files:
            nodes = node_count(file)
            with library(setup.build, file) as ours:
                runners = [peer(file), ours("answer"), client.posting(file), client.posting(as_json(setup, file))]
                theirs, *own = race(*runners, rounds=3 if nodes > 20 * LARGE else 7)
            for (interface, found), seconds in zip(ratios.items(), own):
                if interface == "library" or nodes >= LARGE:
                    found.append(theirs / seconds)
            yield [file.stem, nodes, duration(theirs), duration(own[0]), *(times(theirs / t) for t in own)]

    with daemon(setup.build) as port:
        table(title, ["model", "nodes", "peer", "shaped", *ratios], rows(Client(port)))
    print()
    for interface, found in ratios.items():
        if found:
            which = "all models" if interface == "library" else f"models of {LARGE} nodes or more"
            mean = statistics.geometric_mean(found)
            print(f"- {interface}, {which}: geometric mean {times(mean)}, least {times(min(found))}")


def models(setup: Setup) -> None:
    if setup.onnx_models:
        compare(setup, "ONNX models", setup.onnx_models)


def light(setup: Setup) -> None:
    folder = Path(onnx.__file__).parent / "backend/test/data/light"
    compare(setup, "The onnx package's light models", sorted(folder.glob("*.onnx")))


def largest(setup: Setup) -> Path:
    return (
        max(setup.onnx_models, key=node_count)
        if setup.onnx_models
        else setup.write("deep.onnx", onnx_inputs.deep(7000))
    )


def largest_mlir(setup: Setup) -> Path:
    folder = setup.stablehlo_models or Path(__file__).parents[2] / "examples"
    return max(folder.glob("*.mlir"), key=lambda file: file.stat().st_size)


def tenfold(setup: Setup) -> Path:
    return setup.write(f"{largest(setup).stem}-x10.onnx", onnx_inputs.repeated(largest(setup).read_bytes(), 10))


def generated(setup: Setup) -> None:
    makers = [(onnx_inputs.deep, 5000), (onnx_inputs.wide, 5000), (onnx_inputs.many_symbols, 100)]
    files = [setup.write(f"{make.__name__}-{n}.onnx", make(n)) for make, count in makers for n in (count, 10 * count)]
    compare(setup, "Generated graphs", [*files, tenfold(setup)])


def command_line(setup: Setup) -> None:
    files = [f for f in setup.onnx_models if f.stem == "bert"] + [largest(setup)]
    files.append(setup.write("1-GiB-of-weights.onnx", onnx_inputs.heavy(2**30)))

    def row(file: Path) -> list[object]:
        commands: list[list[str | Path]] = [peer_command(file, setup.scratch), [setup.program, "analyze", file]]
        theirs, ours = race(*(process(*command) for command in commands), laps=1, rounds=3 if file is files[-1] else 15)
        memory = [mebibytes(peak_memory(*command)) for command in commands]
        return [file.stem, duration(theirs), duration(ours), times(theirs / ours), *memory]

    table("Whole processes", ["model", "peer", "shaped", "ratio", "peer's memory", "shaped's"], map(row, files))


def memory(setup: Setup) -> None:
    idle = peak_memory(setup.program, "analyze", "--json", setup.write("ten.onnx", onnx_inputs.ten_ops()))
    files = [largest(setup), tenfold(setup), setup.write("deep.onnx", onnx_inputs.deep(100000))]
    files += [as_json(setup, file) for file in files[:2]]
    files.append(largest_mlir(setup))

    def row(file: Path) -> list[object]:
        size, used = file.stat().st_size, peak_memory(setup.program, "analyze", "--json", file) - idle
        return [file.name, mebibytes(size), mebibytes(used), times(used / size)]

    title = f"Peak memory, beyond the {mebibytes(idle)} of a ten-op graph"
    table(title, ["input", "size", "memory", "ratio"], map(row, files))


def stages(setup: Setup) -> None:
    works = ["read", "analyze", "answer", "overview", "table", "convert", "annotate", "reify"]
    passes = ["sizes", "elementwise", "reify"]
    files = [setup.write("ten-ops.onnx", onnx_inputs.ten_ops()), largest(setup), tenfold(setup)]
    files.append(as_json(setup, files[1]))
    files.append(largest_mlir(setup))
    files.append(Path(__file__).parents[2] / "examples" / "unet.json")  # small, with periodic sizes

    def row(file: Path) -> list[object]:
        with library(setup.build, file) as ours:
            seconds = race(*map(ours, works), rounds=3)
        for name in passes:
            with library(setup.build, file, [f"with={name}"]) as ours:
                seconds += race(ours("answer"), rounds=3)
        return [file.name, *map(duration, seconds)]

    table("Each stage, from the bytes on", ["input", *works, *(f"with {name}" for name in passes)], map(row, files))
