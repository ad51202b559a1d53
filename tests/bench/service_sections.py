"""The daemon under load, on loopback and for a few seconds at a time."""

import re
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx_inputs
from onnx_sections import as_json, largest
from report import Setup, table, times
from timing import MEDIA_TYPES, Client, analyze_request, daemon

SECONDS, ROUNDS = 2, 3

NGINX = """
daemon off; worker_processes 1; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; keepalive_requests 100000000;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server { listen 127.0.0.1:%d; location / { return 200 "%s"; } }
}
"""


@contextmanager
def nginx(setup: Setup, body_size: int) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = setup.write("nginx.conf", (NGINX % (port, "x" * body_size)).encode())
    with subprocess.Popen(["nginx", "-p", setup.scratch, "-c", config]) as child:
        try:
            time.sleep(0.5)
            yield port
        finally:
            child.terminate()


def requests_a_second(setup: Setup, port: int, file: Path, connections: int) -> float:
    script = f"""
        wrk.method = "POST"
        wrk.headers["Content-Type"] = "{MEDIA_TYPES[file.suffix]}"
        wrk.body = io.open([[{file}]], "rb"):read("*a")
    """
    command = ["wrk", "-t1", f"-c{connections}", f"-d{SECONDS}", "-s", str(setup.write("post.lua", script.encode()))]
    output = subprocess.check_output([*command, f"http://127.0.0.1:{port}/v1/analyze"], text=True)
    rate = re.search(r"Requests/sec:\s*(\S+)", output)
    if not rate or "Non-2xx" in output:
        raise RuntimeError(output)
    return float(rate[1])


def rates(setup: Setup, ports: list[int], file: Path, connections: int) -> list[float]:
    rounds = [[requests_a_second(setup, port, file, connections) for port in ports] for _ in range(ROUNDS)]
    return [statistics.median(own) for own in zip(*rounds)]


def throughput(setup: Setup) -> None:
    small = as_json(setup, setup.write("ten-ops.onnx", onnx_inputs.ten_ops()))
    with daemon(setup.build) as port, nginx(setup, Client(port).exchange(analyze_request(small))) as fixed:
        theirs, ours = rates(setup, [fixed, port], small, 64)
    rows = [["a ten-op JSON graph", f"{ours:,.0f}", f"nginx, a fixed body: {theirs:,.0f}", f"{ours / theirs:.2f}x"]]
    with daemon(setup.build, "--threads", "1") as one, daemon(setup.build, "--threads", "2") as two:
        for large in (largest(setup), as_json(setup, largest(setup))):
            alone, both = rates(setup, [one, two], large, 4)
            rows.append([f"{large.name}, 2 workers", f"{both:,.0f}", f"1 worker: {alone:,.0f}", times(both / alone)])
    table("Requests a second under wrk", ["request", "shaped", "against", "ratio"], rows)
