"""Files as people save them give the same answers, and their names stay text in every output."""

import json
import os
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import onnx
import pytest
from onnx_models import SHAPED, parse, shaped

EXAMPLES = Path(__file__).parents[2] / "examples"
GRAPHS = sorted(path for path in EXAMPLES.iterdir() if path.name != "custom_rules.json" and path.suffix != ".exported")
JSON_GRAPHS = [path for path in GRAPHS if path.suffix == ".json"]


def answer(path, *options):
    command = [SHAPED, "analyze", path, "--json", *options]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def written(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def reversed_keys(data):
    graph = json.loads(data, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    return json.dumps(graph, indent="\t").encode()


SAVES = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "tabs": lambda data: data.replace(b"  ", b"\t"),
    "no last newline": bytes.rstrip,
}


@pytest.mark.parametrize("path", GRAPHS, ids=lambda path: path.name)
def test_examples_as_people_save_them(path, tmp_path):
    saves = [*SAVES.values(), *([reversed_keys] if path in JSON_GRAPHS else [])]
    for save in saves:
        copy = written(tmp_path, "Modèle 模型" + path.suffix.upper(), save(path.read_bytes()))
        assert answer(copy) == answer(path)


def test_rules_as_people_save_them(tmp_path):
    graph, rules = EXAMPLES / "custom_op.json", EXAMPLES / "custom_rules.json"
    expected = answer(graph, "--rules", rules)
    assert expected != answer(graph)
    for save in [*SAVES.values(), reversed_keys]:
        copy = written(tmp_path, "rules.json", save(rules.read_bytes()))
        assert answer(graph, "--rules", copy) == expected


@pytest.mark.parametrize("escapes", [False, True])
def test_names_in_other_scripts(tmp_path, escapes):
    def renamed(text):
        names = {"batch": "größe", "past": "κλειδί", "seq": "序列", "keys": "clés 🔑", "hidden": "छिपा"}
        return re.sub(rf"\b({'|'.join(names)})\b", lambda found: names[found[0]], text)

    def sizes(values):
        """Terms are in the order of their symbols' names."""
        return [(each["name"], sorted(re.findall(r"\w+", str(each["shape"])))) for each in values]

    path = EXAMPLES / "attention.json"
    graph = json.dumps(json.loads(renamed(path.read_text())), ensure_ascii=escapes)
    got = answer(written(tmp_path, "graph.json", graph.encode()))
    expected = json.loads(renamed(json.dumps(answer(path))))
    assert sizes(got["values"]) == sizes(expected["values"])
    assert [each["condition"] for each in got["requires"]] == ["序列 <= 512"]


# Each would end a string, a comment, a line or a command in some output.
NAMES = [
    b'q"] ; INJECTED [label="\\',
    b"*/ INJECTED /* ??/",
    b"a\nINJECTED\r::error::INJECTED%0A\\",
    b"\x1b[2J\x07\x7f\xc2\x9b\x00<b>&amp;%s%n",
    b"\xff\xc0\x80\xed\xa0\x80\xe2\x82",
]


@pytest.fixture(params=NAMES, ids=range(len(NAMES)))
def model(request, tmp_path):
    """A model with an error, a warning and a requirement, with the text in every name."""
    marker = b"M" * len(request.param)
    made = parse(
        """g (float[n@, 2] x@, float[m@, 2] w@, float[3] b@) => (y@, z@, u@) {
            y@ = Add(x@, w@)
            z@ = Add(x@, b@)
            u@ = my.Op@(y@)
        }""".replace("@", marker.decode())
    )
    made.graph.node[1].name = "op" + marker.decode()
    return written(tmp_path, "m.onnx", made.SerializeToString().replace(marker, request.param))


def text_of(output):
    text = output.decode()
    assert not [c for c in text if unicodedata.category(c) == "Cc" and c != "\n"]
    assert not re.search(r"^\s*(::error::)?INJECTED", text, re.MULTILINE)
    return text


def tool(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def test_names_stay_text_in_answers_and_reports(model):
    assert len(answer(model)["values"]) == 6
    converted = written(model.parent, "m.json", shaped("convert", model).stdout)
    assert len(answer(converted)["values"]) == 6
    text_of(shaped("analyze", model, status=1).stdout)
    checked = shaped("check", model, status=1)
    text_of(checked.stdout + checked.stderr)
    sarif = json.loads(shaped("check", model, "--format", "sarif", status=1).stdout.decode())
    commands = text_of(shaped("check", model, "--format", "github", status=1).stdout).splitlines()
    assert len(commands) == len(sarif["runs"][0]["results"]) >= 2


def test_names_stay_text_in_a_drawing(model):
    drawing = text_of(shaped("analyze", model, "--format", "dot", status=1).stdout)
    svg = subprocess.check_output([tool("dot"), "-Tsvg"], input=drawing.encode())
    nodes = [each for each in ElementTree.fromstring(svg).iter() if each.get("class") == "node"]
    assert len(nodes) == 8


def test_names_stay_text_in_shape_programs(model):
    def program(emit):
        done = shaped("reify", model, "--emit", emit, "--name", NAMES[1].decode(), status=1)
        text_of(done.stderr)
        return done.stdout

    compiler = [os.environ.get("CC", "cc"), "-std=c11", "-Wall", "-Werror", "-c", "-xc", "-"]
    subprocess.run([*compiler, "-o", os.devnull], input=text_of(program("c")).encode(), check=True)
    mlir = text_of(program("mlir")).encode()
    subprocess.check_output([tool("mlir-opt-19", "mlir-opt")], input=mlir)
    onnx.checker.check_model(onnx.load_from_string(program("onnx")))


@pytest.mark.parametrize("name", NAMES, ids=range(len(NAMES)))
def test_names_stay_text_in_refusals(name, tmp_path):
    made = parse(f"g (float[2] x) => (y) {{ y = Relu({'M' * len(name)}) }}").SerializeToString()
    file = os.fsdecode(name.replace(b"\0", b"").replace(b"/", b"")) + ".onnx"
    path = written(tmp_path, file, made.replace(b"M" * len(name), name))
    for command in (["analyze"], ["check"], ["check", "--format", "github"]):
        done = shaped(*command, path, status=2)
        assert "no input, constant or op defines" in text_of(done.stdout + done.stderr)


def test_mlir_with_a_comment_and_lone_carriage_returns_converts_and_reads_back(tmp_path):
    (tmp_path / "g.mlir").write_bytes(b"// saved by a Mac\rfunc.func @main(%a: tensor<?xi0>) {\r  return\r}\r")
    (tmp_path / "g.json").write_bytes(shaped("convert", tmp_path / "g.mlir").stdout)
    for name in ("g.mlir", "g.json"):
        assert json.loads(shaped("analyze", tmp_path / name, "--json").stdout)["inputs"][0]["dtype"] == "i0"
