"""Measurements of documents and the language server. Times are in seconds."""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from onnx_sections import largest, largest_mlir
from report import Setup, duration, mebibytes, table, times
from timing import MEDIA_TYPES, Client, Runner, call, daemon, library, race

Json = dict[str, Any]


class LanguageServer:
    """The editor's end of `shaped lsp`."""

    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        assert child.stdin and child.stdout
        self.requests, self.replies = child.stdin, child.stdout

    def send(self, method: str, params: Json, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Json:
        size = int(self.replies.readline().split(b":")[1])
        self.replies.readline()
        message: Json = json.loads(self.replies.read(size))
        return message


@contextmanager
def language_server(program: Path) -> Iterator[LanguageServer]:
    with subprocess.Popen([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        server = LanguageServer(child)
        server.send("initialize", {"capabilities": {}}, id=1)
        server.receive()
        yield server


def typing(lines: list[str], chooser: random.Random) -> Iterator[Json]:
    """Changes that rub out the end of an op's line and type it again, a character at a time."""
    numbers = [number for number, line in enumerate(lines) if " = " in line and line.isascii()]

    def change(line: int, start: int, end: int, text: str) -> Json:
        return {
            "range": {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}},
            "text": text,
        }

    while True:
        number = chooser.choice(numbers)
        line = lines[number]
        kept = chooser.randrange(len(line))
        yield change(number, kept, len(line), "")
        for column in range(kept, len(line)):
            yield change(number, column, column, line[column])


def keystroke_times(program: Path, file: Path, count: int = 1000) -> list[float]:
    """From sending each keystroke to having read the diagnostics for it."""
    text = file.read_text()
    changes = typing(text.splitlines(), random.Random(1))
    times = []
    with language_server(program) as server:
        item = {"uri": file.absolute().as_uri(), "version": 0}
        server.send("textDocument/didOpen", {"textDocument": {**item, "languageId": "mlir", "text": text}})
        server.receive()
        for version in range(1, count + 1):
            params = {"textDocument": {**item, "version": version}, "contentChanges": [next(changes)]}
            start = time.perf_counter()
            server.send("textDocument/didChange", params)
            published = server.receive()["params"]
            times.append(time.perf_counter() - start)
            if published["version"] != version:
                raise RuntimeError(f"diagnostics for version {published['version']}, not {version}")
    return times


def ask(connection: HTTPConnection, verb: str, path: str, body: bytes = b"", suffix: str = ".json") -> bytes:
    connection.request(verb, path, body or None, {"Content-Type": MEDIA_TYPES[suffix]})
    response = connection.getresponse()
    reply = response.read()
    if response.status >= 300:
        raise RuntimeError(reply)
    return reply


class QueryTimes(NamedTuple):
    """Medians of round trips on one connection."""

    healthz: float
    query: float
    query_with_bindings: float


def query_times(program: Path, file: Path, rounds: int = 20, laps: int = 200) -> QueryTimes:
    """Asks about values all over the graph, without and with a number for each symbol."""
    with daemon(program.parent, "--quiet") as port:
        connection = HTTPConnection("127.0.0.1", port)
        ask(connection, "PUT", "/v1/documents/model", file.read_bytes(), file.suffix)
        answer = json.loads(ask(connection, "GET", "/v1/documents/model"))
        names = [("name", value["name"]) for value in random.Random(1).choices(answer["values"], k=laps)]
        binds = [("bind", f"{symbol['name']}={max(symbol['min'], 8)}") for symbol in answer["symbols"]]
        client = Client(port)

        def getting(paths: list[str]) -> Runner:
            requests = [f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() for path in paths]
            turns = (request for _ in range(rounds + 1) for request in requests)
            return call(lambda: client.exchange(next(turns)))

        runners = [getting(["/healthz"] * laps)] + [
            getting([f"/v1/documents/model/query?{urlencode([name, *more])}" for name in names]) for more in ([], binds)
        ]
        return QueryTimes(*race(*runners, rounds=rounds, laps=laps))


class EditOutcome(NamedTuple):
    """`memory` is the document's and `resident` the daemon's: medians over the first and last tenth."""

    equals_fresh_analysis: bool
    early_memory: int
    late_memory: int
    peak_memory: int
    early_resident: int
    late_resident: int
    times: list[float]


def random_edit(lines: list[str], chooser: random.Random) -> Json:
    """Replaces a few characters with a few from elsewhere, here and in `lines`."""
    number = chooser.choice([number for number, line in enumerate(lines) if " = " in line])
    line, other = lines[number], chooser.choice(lines)
    start, source = chooser.randrange(len(line)), chooser.randrange(len(other) + 1)
    end = min(len(line), start + chooser.randrange(4))
    text = other[source : source + chooser.randrange(4)]
    lines[number] = line[:start] + text + line[end:]
    return line_edit(number, start, end, text)


def line_edit(number: int, start: int, end: int, text: str) -> Json:
    return {
        "start": {"line": number + 1, "column": start + 1},
        "end": {"line": number + 1, "column": end + 1},
        "text": text,
    }


def random_edits(program: Path, file: Path, count: int = 1000) -> EditOutcome:
    """Edits ASCII MLIR text at random. Each edit also mends the line that was spoilt ten before."""
    chooser = random.Random(1)
    original = file.read_text().split("\n")
    lines, spoilt, memory, times = list(original), list[int](), [], []
    resident = []
    with daemon(program.parent, "--quiet") as port:
        connection = HTTPConnection("127.0.0.1", port)
        ask(connection, "PUT", "/v1/documents/text", "\n".join(lines).encode(), ".mlir")
        for version in range(1, count + 1):
            edits = [random_edit(lines, chooser)]
            spoilt.append(edits[0]["start"]["line"] - 1)
            if len(spoilt) > 10:
                number = spoilt.pop(0)
                edits.append(line_edit(number, 0, len(lines[number]), original[number]))
                lines[number] = original[number]
            body = json.dumps({"version": version, "edits": edits}).encode()
            start = time.perf_counter()
            ask(connection, "PATCH", "/v1/documents/text", body)
            times.append(time.perf_counter() - start)
            memory.append(json.loads(ask(connection, "GET", "/v1/documents"))["memory"])
            resident.append(
                int(ask(connection, "GET", "/metrics").split(b"\nprocess_resident_memory_bytes")[1].split()[0])
            )
        fresh = ask(connection, "POST", "/v1/analyze", "\n".join(lines).encode(), ".mlir")
        is_equal = ask(connection, "GET", "/v1/documents/text") == fresh

    def ends(sizes: list[int]) -> tuple[int, int]:
        return statistics.median_low(sizes[: count // 10]), statistics.median_low(sizes[-count // 10 :])

    return EditOutcome(is_equal, *ends(memory), max(memory), *ends(resident), times)


def editing(setup: Setup) -> None:
    text, model = largest_mlir(setup), largest(setup)
    with library(setup.build, text) as ours:
        (plain,) = race(ours("answer"))
    keystrokes = statistics.quantiles(keystroke_times(setup.program, text), n=100)
    queries = query_times(setup.program, model)
    outcome = random_edits(setup.program, text)
    edit = statistics.median(outcome.times)
    if not outcome.equals_fresh_analysis:
        raise RuntimeError("the edited document's answer is not that of a fresh analysis")

    def row(work: str, seconds: float, against: str, base: float) -> list[str]:
        return [work, duration(seconds), f"{against}: {duration(base)}", times(seconds / base)]

    rows = [
        row(f"a keystroke in {text.name} over LSP, median", keystrokes[49], "one analysis", plain),
        row("the same, 99th percentile", keystrokes[98], "one analysis", plain),
        row("an edit of it over HTTP", edit, "one analysis", plain),
        row(f"a query on {model.name}", queries.query, "/healthz", queries.healthz),
        row("the same with other bindings", queries.query_with_bindings, "/healthz", queries.healthz),
    ]
    table("Documents and the language server", ["work", "time", "against", "ratio"], rows)
    sizes = [outcome.early_memory, outcome.late_memory, outcome.early_resident, outcome.late_resident]
    summary = "- over 1,000 random edits the document went from {} to {}, and the daemon from {} to {}"
    print("\n" + summary.format(*map(mebibytes, sizes)))
