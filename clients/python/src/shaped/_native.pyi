"""The C library and its methods. Calls that read a graph release the GIL."""

class Refusal(Exception): ...

class Analysis:
    def shape(self, name: str, /) -> list[int | str | None] | None:
        """Of a value at the top level. KeyError if there is none."""

    def requires(self) -> list[str]: ...
    def diagnostics(self) -> list[tuple[bool, str, str]]:
        """Whether each is an error, its code and its message."""

    def answer(self) -> bytes: ...

def call(
    method: str, content: bytes, format: str, folder: str | None, parameters: tuple[tuple[str, str], ...], /
) -> bytes: ...
def call_and_diagnose(
    method: str, content: bytes, format: str, folder: str | None, parameters: tuple[tuple[str, str], ...], /
) -> tuple[bytes, list[tuple[bool, str, str]]]: ...
def analyze(
    method: str, content: bytes, format: str, folder: str | None, parameters: tuple[tuple[str, str], ...], /
) -> Analysis: ...
def formats() -> list[tuple[str, str, str, bool]]:
    """Each one's name, its endings with spaces between, its media type, and whether it is binary."""
