"""Real answers, the examples and the JSON in the docs, against schemas/."""

import http.client
import json
import re

import jsonschema
import openapi_spec_validator
import pytest
import referencing
import shaped
from processes import ATTENTION, ROOT, SHAPED, serving
from referencing.jsonschema import DRAFT202012

SCHEMAS = {path.name: json.loads(path.read_text()) for path in (ROOT / "schemas").glob("*.json")}
REGISTRY = referencing.Registry().with_resources((name, DRAFT202012.create_resource(s)) for name, s in SCHEMAS.items())
API = SCHEMAS["openapi.json"]
EXAMPLES = sorted(path for path in (ROOT / "examples").iterdir() if path.suffix in (".json", ".mlir", ".ttgir"))
BLOCKS = {
    f"{page.name}-{index}": block
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    for index, block in enumerate(re.findall(r"^```json\n(.*?)^```", page.read_text(), re.S | re.M))
}


def validate(instance, reference):
    jsonschema.Draft202012Validator({"$ref": reference}, registry=REGISTRY).validate(instance)


def is_rules(document):
    return document.keys() <= SCHEMAS["rules.schema.json"]["properties"].keys()


def check_graph(path):
    client = shaped.Program(SHAPED)
    answer = client.analyze(path, analyses=["sizes", "edges", "reify", "elementwise", "layouts"]).json
    validate(answer, "answer.schema.json")
    assert answer["values"]
    validate(client.convert(path), "graph.schema.json")
    if path.suffix == ".json":
        validate(json.loads(path.read_text()), "graph.schema.json")
        validate(json.loads(client.annotate(path)), "graph.schema.json")


def test_the_schemas_are_well_formed():
    for schema in SCHEMAS.values():
        if schema is not API:
            jsonschema.Draft202012Validator.check_schema(schema)
    openapi_spec_validator.validate(API, base_uri=(ROOT / "schemas" / "openapi.json").as_uri())


@pytest.mark.parametrize(
    "schema, instance",
    [
        ("graph.schema.json", {"inputs": [{"name": "x", "shape": "n"}], "ops": [], "outputs": []}),
        ("answer.schema.json", {"ok": True}),
        ("rules.schema.json", {"ops": 1}),
    ],
)
def test_the_schemas_refuse(schema, instance):
    with pytest.raises(jsonschema.ValidationError):
        validate(instance, schema)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example(path):
    if path.suffix == ".json" and is_rules(document := json.loads(path.read_text())):
        validate(document, "rules.schema.json")
    else:
        check_graph(path)


@pytest.mark.parametrize("name", BLOCKS)
def test_json_in_the_docs(name, tmp_path):
    document = json.loads(BLOCKS[name])
    if not isinstance(document, dict):
        return
    if {"ok", "values"} <= document.keys():
        validate(document, "answer.schema.json")
    elif {"title", "status"} <= document.keys():
        validate(document, "openapi.json#/components/schemas/Problem")
    elif is_rules(document):
        validate(document, "rules.schema.json")
    elif {"ops", "outputs"} <= document.keys():
        (tmp_path / "graph.json").write_text(BLOCKS[name])
        check_graph(tmp_path / "graph.json")


GRAPH = ATTENTION.read_text()
LOCK = (ROOT / "tests" / "locks" / "version1.json").read_text()
RPC = {"jsonrpc": "2.0", "id": 1, "method": "analyze"}
# In order, since the document is opened first. Each is a verb, a path, a query, a body and a status.
EXCHANGES = [
    ("post", "/v1/analyze", "with=reify", GRAPH, 200),
    ("post", "/v1/analyze", "bind=seq=513", GRAPH, 200),
    ("post", "/v1/analyze", "", "{", 400),
    ("post", "/v1/sizes", "range=seq=1..4096", GRAPH, 200),
    ("post", "/v1/sizes", "bind=seq=513", GRAPH, 200),
    ("post", "/v1/cost", "bind=seq=8&bind=past=0&fit=1M&solve=batch", GRAPH, 200),
    ("post", "/v1/lock", "", GRAPH, 200),
    ("post", "/v1/diff", "", f'{{"old": {LOCK}, "graph": {GRAPH}}}', 200),
    ("post", "/v1/diff", "", f'{{"graph": {GRAPH}}}', 400),
    ("post", "/v1/explain", "name=keys", GRAPH, 200),
    ("post", "/v1/convert", "", GRAPH, 200),
    ("post", "/v1/annotate", "", GRAPH, 200),
    ("post", "/v1/simplify", "", GRAPH, 200),
    ("post", "/v1/reify", "emit=c", GRAPH, 200),
    ("get", "/v1/ops", "", None, 200),
    ("post", "/rpc", "", json.dumps(RPC | {"params": {"graph": GRAPH}}), 200),
    ("post", "/rpc", "", json.dumps([RPC]), 200),
    ("put", "/v1/documents/{id}", "with=cost,liveness", GRAPH, 201),
    ("patch", "/v1/documents/{id}", "", '{"version": 1, "edits": []}', 200),
    ("patch", "/v1/documents/{id}", "", '{"version": 1, "edits": []}', 409),
    ("get", "/v1/documents", "", None, 200),
    ("get", "/v1/documents/{id}", "", None, 200),
    ("get", "/v1/documents/{id}/query", "name=keys&bind=seq=3", None, 200),
    ("get", "/v1/documents/{id}/explain", "name=keys", None, 200),
    ("get", "/v1/documents/{id}/evaluate", "bind=seq=3", None, 200),
    ("get", "/v1/documents/{id}/sizes", "range=seq=1..4096", None, 200),
    ("get", "/v1/documents/{id}/text", "", None, 200),
    ("delete", "/v1/documents/{id}", "", None, 204),
    ("get", "/v1/documents/{id}", "", None, 404),
    *(("get", path, "", None, 200) for path in ("/healthz", "/readyz", "/metrics")),
]


def check_response(verb, path, response):
    responses = API["paths"][path][verb]["responses"]
    key = str(response.status) if str(response.status) in responses else f"{response.status // 100}XX"
    pointer = responses[key].get("$ref", f"#/paths/{path.replace('/', '~1')}/{verb}/responses/{key}")
    described = REGISTRY.resolver().lookup(f"openapi.json{pointer}").contents
    if body := response.read():
        media = response.headers.get_content_type()
        if "schema" in described["content"][media] and media.endswith("json"):
            validate(json.loads(body), f"openapi.json{pointer}/content/{media.replace('/', '~1')}/schema")


def test_the_daemon_keeps_to_openapi():
    with serving() as daemon:
        connection = http.client.HTTPConnection(daemon.url.removeprefix("http://"))
        for verb, path, query, body, status in EXCHANGES:
            connection.request(verb.upper(), f"{path.format(id='a')}?{query}", body)
            response = connection.getresponse()
            assert response.status == status, (verb, path, response.read())
            check_response(verb, path, response)
        connection.close()
    described = {(verb, path) for path, item in API["paths"].items() for verb in item.keys() - {"parameters"}}
    untried = described - {exchange[:2] for exchange in EXCHANGES}
    assert not [path for _, path in untried if path.startswith("/v1/")]
