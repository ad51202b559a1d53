"""A client that runs the program once for each call."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from .client import Client, ShapedError
from .request import Parameters, Source

_GRAPH_HAS_ERRORS = 1


class Program(Client):
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """The program is at `path`, or else $SHAPED, or else on PATH."""
        self.path = os.fspath(path or os.environ.get("SHAPED") or "shaped")

    def _call(self, method: str, source: Source, parameters: Parameters) -> bytes:
        with contextlib.ExitStack() as stack:
            command = [self.path, method, "--json", f"--from={source.format}"]
            for name, value in parameters:
                if name == "rules":
                    file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "rules.json")
                    file.write_text(value)
                    value = str(file)
                command.append(f"--{name}={value}")
            if isinstance(source.content, Path):
                return self._execute([*command, str(source.content.absolute())], b"")
            return self._execute([*command, "-"], source.content)

    def _execute(self, command: list[str], standard_input: bytes) -> bytes:
        try:
            done = subprocess.run(command, input=standard_input, capture_output=True, check=False)
        except FileNotFoundError:
            raise ShapedError(f"cannot find `{self.path}`: install it, or set $SHAPED or $SHAPED_URL") from None
        if done.returncode not in (0, _GRAPH_HAS_ERRORS):
            message = done.stderr.decode(errors="replace").strip().removeprefix("shaped: ")
            raise ShapedError(message or f"`{self.path}` ended with status {done.returncode}")
        return done.stdout
