"""The example of a custom op, through the command line and against the schema of rules."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest

SHAPED = os.environ.get("SHAPED", "build/shaped")
ROOT = Path(__file__).parents[2]
GRAPH, RULES = ROOT / "examples/custom_op.json", ROOT / "examples/custom_rules.json"
SCHEMA = json.loads((ROOT / "schemas/rules.schema.json").read_text())


def shaped(*arguments, text=None):
    return subprocess.run([SHAPED, *arguments], input=text, capture_output=True, check=False, text=True)


def result_shape(done):
    return json.loads(done.stdout)["values"][-1]["shape"]


def test_the_example_meets_its_schema_and_gives_a_formula():
    jsonschema.validate(json.loads(RULES.read_text()), SCHEMA)
    done = shaped("analyze", GRAPH, "--json", "--rules", RULES)
    assert result_shape(done) == ["batch", "seq", 2048]


def test_convert_keeps_a_graphs_rules():
    graph = {**json.loads(GRAPH.read_text()), "rules": json.loads(RULES.read_text())}
    converted = shaped("convert", "-", text=json.dumps(graph)).stdout
    assert result_shape(shaped("analyze", "-", "--json", text=converted)) == ["batch", "seq", 2048]


@pytest.mark.parametrize("mistake", [{"op": "NoDomain"}, {"inputs": [[-1]]}, {"pure": "yes"}, {"require": []}])
def test_the_schema_and_the_program_refuse_alike(mistake, tmp_path):
    rules = {"ops": [{"op": "acme.Op", "inputs": [], "outputs": [], **mistake}]}
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(rules)
    assert shaped("analyze", GRAPH, "--rules", tmp_path / "rules.json").returncode == 2
