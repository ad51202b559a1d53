"""Runs tools, and daemons on loopback that end with the test."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHAPED = Path(os.environ.get("SHAPED", ROOT / "build" / "shaped")).resolve()
ATTENTION = ROOT / "examples" / "attention.json"


def tool(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def run(program, *arguments, fails=False, cwd=None, input="", **environment):
    """Returns standard output; with `fails`, standard error too."""
    command = [tool(program) if isinstance(program, str) else program, *arguments]
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run(command, capture_output=True, text=True, input=input, cwd=cwd, env=environment, timeout=1200)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr if fails else done.stdout


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serving(*options, listen="127.0.0.1:0"):
    """Yields the daemon's process, which has its address as `url`."""
    with started(SHAPED, "serve", "--quiet", "--listen", listen, *options, stdout=subprocess.PIPE) as process:
        process.url = process.stdout.readline().split()[-1]
        yield process
