"""`shaped diff`: each kind of change, lock files, and verdicts against ONNX Runtime."""

import base64
import itertools
import json
import re
import urllib.request

import numpy as np
import pytest
from onnx_models import parse, refusal, save, shaped
from processes import ROOT, serving
from test_differential import load
from test_schemas import validate

RELU = "(float[n, 4] x) => (float[?, ?] y) { y = Relu(x) }"
NONZERO = "(float[n] x) => (int64[?, ?] y) { %s y = NonZero(x) }"
LOCK = ROOT / "tests" / "locks" / "version1.json"


def limited(rows):
    return f"""(float[n] x) => (float[?] y) <int64[1] zero = {{0}}, int64[1] rows = {{{rows}}}> {{
        table = ConstantOfShape(rows)  n = Shape(x)  part = Slice(table, zero, n)  y = Add(x, part) }}"""


def in_blocks(size):
    return f"""(float[n] x) => (float[?] y) <int64[2] blocks = {{-1, {size}}}, int64[1] flat = {{-1}}> {{
        z = Reshape(x, blocks)  y = Reshape(z, flat) }}"""


def pooled(size, stride):
    return f"""(float[n] x) => (float[?] y) <int64[2] axes = {{0, 1}}> {{ z = Unsqueeze(x, axes)
        p = MaxPool <kernel_shape = [{size}], strides = [{stride}]> (z)  y = Squeeze(p, axes) }}"""


def files(folder, *texts):
    return [save(parse(f"net {text}"), folder / f"{index}.onnx") for index, text in enumerate(texts)]


def diff(old, new, verdict):
    answer = json.loads(shaped("diff", old, new, "--json", status=int(verdict != "compatible")).stdout)
    validate(answer, "diff.schema.json")
    assert answer["verdict"] == verdict
    return "\n".join(each["message"] for each in answer["diagnostics"])


@pytest.mark.parametrize(
    "old, new, verdict, message",
    [
        (RELU, RELU.replace("[n,", "[batch,"), "compatible", "`n` is named `batch`"),
        (RELU.replace("[n,", "[1,"), RELU, "compatible", "also takes n = 2"),
        (RELU, RELU.replace("[n,", "[1,"), "breaking", "from n to 1; the old graph takes n = 2"),
        (RELU, RELU.replace("float", "double"), "breaking", "from f32 to f64"),
        (RELU, RELU.replace(", 4]", "]").replace(", ?]", "]"), "breaking", "from rank 2 to rank 1"),
        (RELU, RELU.replace("Relu", "Transpose"), "breaking", "axis 0 of output `y` changes from n to 4"),
        (RELU, RELU.replace(" y", " z"), "breaking", "output `y` is gone"),
        (RELU, RELU.replace("] x)", "] x, float[1] b)"), "breaking", "input `b` is new"),
        (RELU, RELU.replace("] x)", "] x, float[1] b = {1})"), "compatible", "input `b` is new"),
        (RELU, RELU.replace("y) {", "y, float[?, ?] z) { z = Neg(x)"), "compatible", "output `z` is new"),
        (RELU, RELU.replace("=> (", "=> (float[?, ?] z, ").replace("{", "{ z = Neg(x)"), "breaking", "position 0 to 1"),
        (RELU.replace(", 4]", ", m]"), RELU.replace(", 4]", ", n]"), "breaking", "takes n = "),
        (RELU, RELU.replace("{", "{ z = my.Op(x)"), "unproved", "my.Op"),
        (RELU, RELU.replace("Relu(x)", "Concat <axis = 5> (x)"), "breaking", "axis"),
        (RELU.replace("Relu", "my.Op"), RELU.replace("Relu", "my.Op"), "compatible", ""),
        (NONZERO % "", NONZERO % "z = Neg(x)", "compatible", ""),
        (NONZERO % "", (NONZERO % "z = Concat <axis = 0> (x, x)").replace("o(x)", "o(z)"), "unproved", "bounds"),
        (limited(512), limited(256), "breaking", "requires n <= 256; the old graph takes n = 257"),
        (limited(256), limited(512), "compatible", "also takes n = 257"),
        (in_blocks(32), in_blocks(16), "compatible", "also takes n = 16"),
        (in_blocks(16), in_blocks(32), "breaking", "the old graph takes n = 16"),
    ],
)
def test_a_change_is_judged_alike_from_a_model_and_from_its_lock_file(tmp_path, old, new, verdict, message):
    old, new = files(tmp_path, old, new)
    shaped("lock", old, "-o", tmp_path / "old.lock")
    validate(json.loads((tmp_path / "old.lock").read_text()), "lock.schema.json")
    assert message in diff(old, new, verdict)
    assert diff(tmp_path / "old.lock", new, verdict) == diff(old, new, verdict)


def test_verdicts_agree_with_onnx_runtime(tmp_path):
    texts = [limited(6), limited(9), in_blocks(2), in_blocks(3), in_blocks(6), pooled(1, 1), pooled(2, 2), pooled(3, 2)]

    def outcome(session, size):
        try:
            return session.run(None, {"x": np.ones(size, np.float32)})[0].shape
        except Exception:  # ONNX Runtime's exceptions share no base class
            return None

    sessions = {path: load(path.read_bytes()) for path in files(tmp_path, *texts)}
    outcomes = {path: [outcome(session, size) for size in range(40)] for path, session in sessions.items()}
    for old, new in itertools.product(outcomes, repeat=2):
        broken = [size for size in range(40) if outcomes[old][size] not in (None, outcomes[new][size])]
        said = shaped("diff", old, new, status=int(bool(broken))).stdout.decode()
        for size in re.findall(r"takes n = ([1-9]\d*) \[breaking", said):
            assert int(size) in broken, said


def test_a_lock_file_of_version_1_is_read(tmp_path):
    same, tighter = files(tmp_path, limited(512), limited(256))
    assert diff(LOCK, same, "compatible") == ""
    assert "n = 257" in diff(LOCK, tighter, "breaking")
    assert json.loads(shaped("lock", same).stdout)["digest"] == json.loads(LOCK.read_text())["digest"]
    (tmp_path / "windows.json").write_bytes(b"\xef\xbb\xbf" + LOCK.read_bytes().replace(b"\n", b"\r\n"))
    assert diff(tmp_path / "windows.json", same, "compatible") == ""


@pytest.mark.parametrize(
    "before, after, message",
    [
        ('_lock":1', '_lock":2', "version 1"),
        ("n <= 512", "m <= 512", "`m` is not listed"),
        ('"inputs"', '"i"', "`inputs`"),
    ],
)
def test_a_damaged_lock_file_is_refused(tmp_path, before, after, message):
    (tmp_path / "old.json").write_text(LOCK.read_text().replace(before, after))
    said = refusal("diff", tmp_path / "old.json", *files(tmp_path, limited(512)))
    assert "old.json" in said
    assert message in said


def test_a_saved_answer_serves_too(tmp_path):
    old, new = files(tmp_path, limited(512), limited(256))
    shaped("analyze", old, "--json", "-o", tmp_path / "answer.json")
    diff(tmp_path / "answer.json", old, "compatible")
    diff(tmp_path / "answer.json", new, "breaking")


def test_formats_and_options(tmp_path):
    old, new, plain, unknown = files(tmp_path, limited(512), limited(256), RELU, RELU.replace("{", "{ z = my.Op(x)"))
    assert shaped("diff", old, new, "--format", "github", status=1).stdout.startswith(b"::error file=")
    sarif = json.loads(shaped("diff", old, new, "--format", "sarif", status=1).stdout)
    assert sarif["runs"][0]["results"][0]["ruleId"] == "breaking-change"
    shaped("diff", old, new, "--assume", "n <= 200")
    assert shaped("diff", plain, unknown, "--allow-open").stdout.endswith(b"not proved compatible\n")
    assert "the input" in refusal("diff", old, new, "-o", old)


def test_the_daemon_compares():
    fields = {"old": json.loads(LOCK.read_text())}
    fields["onnx"] = base64.b64encode(parse(f"net {limited(256)}").SerializeToString()).decode()
    with serving() as daemon:

        def post(path, body):
            request = urllib.request.Request(daemon.url.rstrip("/") + path, json.dumps(body).encode())
            request.add_header("Content-Type", "application/json")
            with urllib.request.urlopen(request) as response:
                return json.load(response)

        answer = post("/v1/diff", fields)
        assert answer["verdict"] == "breaking"
        assert post("/rpc", {"jsonrpc": "2.0", "id": 1, "method": "diff", "params": fields})["result"] == answer
