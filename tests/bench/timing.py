"""Ways to time one piece of work, and a race that interleaves several."""

import os
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

# Does its work this many times, and returns the seconds that each took.
Runner = Callable[[int], list[float]]

MEDIA_TYPES = {
    ".onnx": "application/x-onnx",
    ".json": "application/json",
    ".mlir": "text/x-mlir",
    ".mlirbc": "application/x-mlir-bytecode",
    ".exported": "application/x-jax-exported",
}


def race(*runners: Runner, rounds: int = 5, laps: int = 5) -> list[float]:
    """The median of each runner. They take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in runners]
    for runner in runners:
        runner(2 if laps > 1 else 1)
    for _ in range(rounds):
        for runner, own in zip(runners, times):
            own += runner(laps)
    return [statistics.median(own) for own in times]


def call(work: Callable[[], object]) -> Runner:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return lambda count: [once() for _ in range(count)]


def process(*command: str | Path) -> Runner:
    """Spawns it directly: the subprocess module's own work is as long as a quick command."""
    words, environment = [os.fsencode(word) for word in command], dict(os.environb)
    discard_output = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]

    def run() -> None:
        if os.waitpid(os.posix_spawn(words[0], words, environment, file_actions=discard_output), 0)[1]:
            raise RuntimeError(f"{command} failed")

    return call(run)


def peak_memory(*command: str | Path) -> int:
    """Resident bytes. GNU time forks it, so that this interpreter's own pages do not count."""
    done = subprocess.run(
        ["time", "--format=%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return 1024 * int(done.stderr.split()[-1])


@contextmanager
def library(build: Path, file: Path, options: Sequence[str] = ()) -> Iterator[Callable[[str], Runner]]:
    """Gives runners for the kinds of work that library.c knows, timed inside its process."""
    command = [str(build / "bench_library"), str(file), *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def run(work: str, count: int) -> list[float]:
            assert child.stdin and child.stdout
            print(work, count, file=child.stdin, flush=True)
            times = [int(word) / 1e9 for word in child.stdout.readline().split()]
            if len(times) != count:
                raise RuntimeError(f"{work} failed on {file}")
            return times

        yield lambda work: lambda count: run(work, count)


@contextmanager
def daemon(build: Path, *options: str) -> Iterator[int]:
    """Gives the port of a daemon on loopback."""
    command = [str(build / "shaped"), "serve", "--listen", "127.0.0.1:0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        try:
            assert child.stdout
            yield int(child.stdout.readline().rsplit(b":", 1)[1].strip(b"/ \n"))
        finally:
            child.terminate()


class Client:
    """One keep-alive connection, which does as little as it can besides moving the bytes."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.inbox = memoryview(bytearray(128 << 20))

    def exchange(self, request: bytes) -> int:
        """Returns the size of the answer's body."""
        self.socket.sendall(request)
        received = self.socket.recv_into(self.inbox)
        head = bytes(self.inbox[: min(received, 1024)]).partition(b"\r\n\r\n")[0]
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(bytes(self.inbox[:received]))
        size = int(head.lower().partition(b"content-length:")[2].split()[0])
        while received < len(head) + 4 + size:
            more = self.socket.recv_into(self.inbox[received:])
            if not more:
                raise ConnectionError("the answer was cut short")
            received += more
        return size

    def posting(self, file: Path, query: str = "", method: str = "analyze") -> Runner:
        request = post_request(f"/v1/{method}{query}", MEDIA_TYPES[file.suffix], file.read_bytes())
        return call(lambda: self.exchange(request))


def post_request(target: str, media_type: str, body: bytes) -> bytes:
    head = f"POST {target} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


def analyze_request(file: Path) -> bytes:
    return post_request("/v1/analyze", MEDIA_TYPES[file.suffix], file.read_bytes())
