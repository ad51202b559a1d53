"""Files that earlier releases read or wrote. Beside each graph are the shapes that its release gave."""

import json

import pytest
from processes import ROOT, SHAPED, run

GRAPHS = sorted((ROOT / "tests/versions").glob("*/*.json"))


@pytest.mark.parametrize("graph", GRAPHS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_graph_keeps_its_shapes(graph, tmp_path):
    rules = ["--rules", file] if (file := graph.with_suffix(".rules")).exists() else []
    converted = tmp_path / "converted.json"
    converted.write_text(run(SHAPED, "convert", graph))
    for path in (graph, converted):
        answer = json.loads(run(SHAPED, "analyze", path, "--json", *rules))
        found = [[each["name"], each.get("dtype"), each.get("shape")] for each in answer["values"]]
        assert answer["ok"]
        for line in graph.with_suffix(".shapes").read_text().splitlines():
            assert json.loads(line) in found


def test_a_graph_is_written_in_the_lowest_version_that_holds_it():
    for example, version in (("stablehlo_frames.mlir", 1), ("linalg_tiled.mlir", 2), ("wave_attention.mlir", 2)):
        assert json.loads(run(SHAPED, "convert", ROOT / "examples" / example))["version"] == version
