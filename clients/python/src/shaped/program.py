"""A client that runs the program once for each call."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from .client import Client, ShapedError
from .request import Parameters, Source

BUNDLED_PROGRAM = Path(__file__).with_name("bin") / "shaped"
_GRAPH_HAS_ERRORS = 1


class Program(Client):
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """The program is at `path`, or else $SHAPED, or else on PATH, or else the one in this package."""
        self.path = os.fspath(path or os.environ.get("SHAPED") or shutil.which("shaped") or BUNDLED_PROGRAM)

    def _call(self, method: str, source: Source, parameters: Parameters) -> bytes:
        with contextlib.ExitStack() as stack:
            command = [self.path, method, "--json", f"--from={source.format}"]
            for name, value in parameters:
                if name in ("rules", "old"):  # the command line takes these as files
                    file = Path(stack.enter_context(tempfile.TemporaryDirectory()), f"{name}.json")
                    file.write_text(value, encoding="utf-8")
                    value = str(file)
                command.append(value if name == "old" else f"--{name}={value}")
            # Every other method still gives its result for a graph with errors.
            good_statuses = (0,) if method == "simplify" else (0, _GRAPH_HAS_ERRORS)
            if isinstance(source.content, Path):
                return self._execute([*command, str(source.content.absolute())], b"", good_statuses)
            return self._execute([*command, "-"], source.content, good_statuses)

    def _write(self, method: str, source: Source, parameters: Parameters, output: Path) -> None:
        self._call(method, source, [*parameters, ("output", str(output.absolute()))])

    def _execute(self, command: list[str], standard_input: bytes, good_statuses: tuple[int, ...]) -> bytes:
        try:
            done = subprocess.run(command, input=standard_input, capture_output=True, check=False)
        except FileNotFoundError:
            raise ShapedError(f"cannot find `{self.path}`: install it, or set $SHAPED or $SHAPED_URL") from None
        if done.returncode not in good_statuses:
            message = done.stderr.decode(errors="replace").strip().removeprefix("shaped: ")
            raise ShapedError(message or f"`{self.path}` ended with status {done.returncode}")
        return done.stdout
