"""Writes each fuzz target's first inputs, and the dictionary: seeds.py FOLDER."""

import gzip
import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
OPTIONS = b"""
#--assume=seq <= 512 and batch % 2 == 0
#--bind=batch=2
#--expect=x=batch,?
#--outputs-only=false"""
EXPRESSIONS = [
    b"((h + 1)//2 + 1)//2*w - min(h, 512) % 3",
    b"bcast(a, b) if a <= b and not b == 1 else max(a - 1, 0)\na % 8 == 0\n1 <= b <= 64",
    b"8*(h//8) == h or h*w//w != h\nh == 2*w",
]


def files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def varint(number: int) -> bytes:
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def proto(*fields: tuple[int, int | bytes]) -> bytes:
    return b"".join(
        varint(tag << 3) + varint(value)
        if isinstance(value, int)
        else varint(tag << 3 | 2) + varint(len(value)) + value
        for tag, value in fields
    )


def onnx_model() -> bytes:
    """Inputs, a constant, attributes, branches and a function, by the numbers in onnx.proto."""

    def node(op: bytes, inputs: bytes, output: bytes, *more: tuple[int, bytes]) -> bytes:
        return proto(*((1, name) for name in inputs.split()), (2, output), (4, op), *more)

    def value(name: bytes, element: int, *sizes: bytes) -> bytes:
        shape = proto(*((1, size) for size in sizes))
        return proto((1, name), (2, proto((1, proto((1, element), (2, shape))))))

    branch = proto((1, node(b"Relu", b"y", b"r")), (12, proto((1, b"r"))))
    branches = [(5, proto((1, side + b"_branch"), (6, branch))) for side in (b"then", b"else")]
    graph = proto(
        (1, node(b"Reshape", b"x s", b"y")),
        (1, node(b"If", b"c", b"z", *branches)),
        (1, node(b"Twice", b"z", b"w", (7, b"local"), (5, proto((1, b"along"), (3, 1))))),
        (5, proto((1, 2), (2, 7), (8, b"s"), (7, 0), (7, 6))),
        (11, value(b"x", 1, proto((2, b"batch")), proto((1, 2)), proto((1, 3)))),
        (11, value(b"c", 9)),
        (12, value(b"w", 1, b"", proto((1, 12)))),
    )
    join = node(b"Concat", b"p p", b"q", (5, proto((1, b"axis"), (21, b"along"), (20, 2))))
    function = proto((1, b"Twice"), (4, b"p"), (5, b"q"), (6, b"along"), (7, join), (10, b"local"))
    return proto((1, 10), (7, graph), (8, proto((2, 21))), (25, function))


def conversation(*messages: bytes) -> bytes:
    return b"\n====\n".join(messages)


def request(line: str, body: bytes = b"", *headers: str) -> bytes:
    head = [f"{line} HTTP/1.1", "Host: localhost:8719", "Content-Length: *", *headers]
    return "\r\n".join([*head, "", ""]).encode() + body


def rpc(method: str, params: object, **more: int) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()


def http_seeds(graph: bytes, mlir: bytes) -> list[bytes]:
    place = {"line": 2, "column": 3}
    op = {"op": "onnx.Relu", "name": "r", "inputs": ["x"], "outputs": ["y"]}
    edits = [{"add": op}, {"replace": "r", "with": op}, {"remove": "r"}]
    typed = {"edits": [{"start": place, "end": place, "text": " "}]}
    calls = [rpc("analyze", {"graph": json.loads(graph), "bind": ["n=2"]}, id=1)]
    calls += [rpc("convert", {"onnx": "CAo6AA=="}, id=2), rpc("ops", {})]
    queries = ["", "/query?value=x", "/explain?value=x&axis=0", "/evaluate?bind=n%3D2", "/text"]
    return [
        request("POST /v1/analyze?assume=n+>=+2&format=dot", graph, "Expect: 100-continue"),
        request("POST /v1/reify?emit=c&name=f", gzip.compress(graph), "Content-Encoding: gzip"),
        request("POST /rpc", b"[%s]" % b",".join(calls), "Authorization: Bearer token"),
        request("HEAD /metrics", b"", "Origin: http://localhost:8719", "Connection: close"),
        b"POST /v1/convert HTTP/1.1\r\nHost: [::1]\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
        conversation(
            request("PUT /v1/documents/a", graph),
            request("PATCH /v1/documents/a", json.dumps({"edits": edits}).encode()),
            *(request(f"GET /v1/documents/a{query}") for query in queries),
            request("DELETE /v1/documents/a"),
        ),
        conversation(
            request("PUT /v1/documents/m", mlir, "Content-Type: text/x-mlir"),
            request("PATCH /v1/documents/m", json.dumps(typed).encode()),
            request("GET /v1/documents/m/query?line=2&column=3"),
            request("GET /v1/documents"),
        ),
    ]


def lsp_seed(name: str, text: bytes) -> bytes:
    file = {"textDocument": {"uri": f"file:///{name}", "version": 1}}
    place = {"line": 1, "character": 3}
    span = {"start": place, "end": {"line": 3, "character": 0}}
    settings = {"files": {"*.mlir": {"assume": ["n >= 1"], "outputs-only": False}}}
    messages = [
        rpc("initialize", {"initializationOptions": settings}, id=1),
        rpc("textDocument/didOpen", {"textDocument": file["textDocument"] | {"text": text.decode()}}),
        rpc("textDocument/hover", file | {"position": place}, id=2),
        rpc("textDocument/definition", file | {"position": place}, id=3),
        rpc("textDocument/inlayHint", file | {"range": span}, id=4),
        rpc("textDocument/didChange", file | {"contentChanges": [{"range": span, "text": "é😀"}]}),
        rpc("workspace/didChangeConfiguration", {"settings": {"shaped": {}}}),
        rpc("$/cancelRequest", {"id": 5}),
        rpc("textDocument/didClose", file),
        rpc("shutdown", None, id=5),
    ]
    return conversation(*(b"Content-Length: *\r\n\r\n" + message for message in messages))


def dictionary() -> str:
    """Every short word in quotes in the sources, in their order."""
    sources = b"".join(files("lib/**/*.c", "server/**/*.c")).decode()
    words = [*re.findall(r'"([\w$#!%./<>-]{2,48})"', sources, re.ASCII), "\\x0A#--"]
    return "".join(f'"{word}"\n' for word in words if not word.endswith(".h"))


def main(folder: Path) -> None:
    graphs = files("examples/*.json")
    modules = files("examples/*.mlir", "examples/*.ttgir", "tests/mlir/*.mlir")
    modules += files("tests/triton/*.ttgir", "tests/wave/*.mlir", "tests/stored/*.mlir")
    graph = b'{"inputs": [{"name": "x", "dtype": "f32", "shape": ["n", 3]}],\n"ops": []}'
    mlir = b"func.func @main(%x: tensor<?xf32>) {\n  %y = stablehlo.abs %x : tensor<?xf32>\n  return\n}"
    seeds = {
        "json": [*graphs, *(text + OPTIONS for text in graphs)],
        "ops": graphs,
        "onnx": [onnx_model(), onnx_model() + b"\n#--input=x=n,2,3"],
        "mlir": [*modules, mlir + b"\n#--input=x=2*n"],
        "bytecode": files("tests/stored/*.mlirbc"),
        "exported": files("examples/*.exported"),
        "expression": EXPRESSIONS,
        "http": http_seeds(graph, mlir),
        "lsp": [lsp_seed("a.mlir", mlir), lsp_seed("a.json", graphs[0])],
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(inputs):
            (folder / target / f"seed{index}").write_bytes(seed)
    (folder / "words").write_text(dictionary())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
