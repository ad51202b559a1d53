"""A client of the daemon, and of the documents that it keeps."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import os
import random
import socket
import time
import urllib.parse
import uuid
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

from .answer import Answer, Json
from .client import Client, ShapedError
from .library import Library
from .request import BINARY_FORMATS, MEDIA_TYPES, Model, Options, Parameters, Source, light_source_of, parameters_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_LONGEST_WAIT = 30


class _UnixConnection(http.client.HTTPConnection):
    def __init__(self, path: str, timeout: float) -> None:
        super().__init__("localhost", timeout=timeout)
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(self.path)


class Daemon(Client):
    def __init__(
        self, url: str = "http://127.0.0.1:8719", *, token: str | None = None, retries: int = 5, timeout: float = 300
    ) -> None:
        """`url` is http://..., https://... or unix:PATH. The token is by default $SHAPED_TOKEN."""
        self.url, self.retries, self.timeout = url, retries, timeout
        self._parts = urllib.parse.urlsplit(url)
        self._token = (token or os.environ.get("SHAPED_TOKEN", "")).strip()
        if self._parts.scheme not in ("http", "https", "unix"):
            raise ValueError(f"{url} does not start with http://, https:// or unix:")

    def open(self, model: Model, **options: Unpack[Options]) -> Document:
        """Leaves a graph with the daemon, for questions that need not send it again."""
        source = light_source_of(model, options.get("format"))
        if source.format == "onnx":  # what is kept for reopening has no weights
            source = Source(self._call("convert", source, []), "json")
        elif isinstance(source.content, Path):
            source = Source(source.content.read_bytes(), source.format)
        return Document(self, source, parameters_of(options))

    def _call(self, method: str, source: Source, parameters: Parameters) -> bytes:
        if method == "diff":
            source = _diff_body(dict(parameters)["old"], source)
            parameters = [each for each in parameters if each[0] != "old"]
        return self.request("POST", f"/v1/{method}", parameters, source)

    def _write(self, method: str, source: Source, parameters: Parameters, output: Path) -> None:
        # The daemon sees no files, so it could not tell which ones the model needs.
        Library()._write(method, source, parameters, output)

    def request(self, verb: str, path: str, parameters: Parameters, source: Source | None = None) -> bytes:
        """One request, sent again while the daemon says that it is busy."""
        target = f"{path}?{urllib.parse.urlencode(parameters)}" if parameters else path
        retries_left = self.retries
        while True:
            response, body = self._exchange(verb, target, source)
            if response.status < HTTPStatus.MULTIPLE_CHOICES:
                return body
            if response.status != HTTPStatus.SERVICE_UNAVAILABLE or retries_left <= 0:
                raise _refusal(response, body)
            retries_left -= 1
            wait = response.getheader("Retry-After", "")
            # The spread keeps those that were refused together from coming back together.
            time.sleep(min(int(wait) if wait.isdecimal() else 1, _LONGEST_WAIT) * random.uniform(1, 1.5))

    def _connection(self) -> http.client.HTTPConnection:
        if self._parts.scheme == "unix":
            return _UnixConnection(self.url.removeprefix("unix:"), self.timeout)
        kind = http.client.HTTPSConnection if self._parts.scheme == "https" else http.client.HTTPConnection
        return kind(self._parts.netloc, timeout=self.timeout)

    def _exchange(self, verb: str, target: str, source: Source | None) -> tuple[http.client.HTTPResponse, bytes]:
        prefix = "" if self._parts.scheme == "unix" else self._parts.path.rstrip("/")
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        if source:
            headers["Content-Type"] = MEDIA_TYPES[source.format]
        with contextlib.ExitStack() as stack:
            content = source.content if source else None
            body = stack.enter_context(content.open("rb")) if isinstance(content, Path) else content
            if isinstance(content, Path) and content.is_file():
                headers["Content-Length"] = str(content.stat().st_size)
            connection = stack.enter_context(contextlib.closing(self._connection()))
            try:
                connection.connect()
                # A refusal may come before the whole body has gone.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                    connection.request(verb, prefix + target, body, headers)
                response = connection.getresponse()
                return response, response.read()
            except (OSError, http.client.HTTPException) as error:
                raise ShapedError(f"no answer from {self.url}: {error}") from error


def _diff_body(old: str, new: Source) -> Source:
    content = base64.b64encode(new.read()) if new.format in BINARY_FORMATS else new.read()
    fields = {"old": json.loads(old), "graph" if new.format == "json" else new.format: content.decode()}
    return Source(json.dumps(fields).encode(), "json")


def _refusal(response: http.client.HTTPResponse, body: bytes) -> ShapedError:
    if response.headers.get_content_type() != "application/problem+json":
        return ShapedError(f"{response.status} {response.reason}", status=response.status)
    problem = json.loads(body)
    return ShapedError(problem["detail"], problem["code"], response.status)


class Document:
    """A graph in a daemon, which is sent again if the daemon evicts it or restarts.

    It never changes under its id, so no daemon behind a load balancer can hold a stale copy.
    """

    def __init__(self, daemon: Daemon, source: Source, parameters: Parameters) -> None:
        self.id = uuid.uuid4().hex
        self._daemon, self._source, self._parameters = daemon, source, parameters
        self._path = f"/v1/documents/{self.id}"
        self._is_closed = False
        self._send()

    def answer(self, bind: Mapping[str, int] | None = None) -> Answer:
        return Answer(self._ask("", bind))

    def query(self, name: str | None = None, bind: Mapping[str, int] | None = None, **where: str | int) -> Json:
        """One value, or else what `op`, or `line` and `column`, point at. `scope` and `line` narrow a name."""
        return self._ask("/query", bind, name=name, **where)

    def explain(self, name: str, axis: int | None = None, **where: str | int) -> Json:
        """The ops that made a value's sizes what they are."""
        return self._ask("/explain", None, name=name, axis=axis, **where)

    def close(self) -> None:
        self._is_closed = True
        self._find("DELETE", "", [])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send(self) -> None:
        self._daemon.request("PUT", self._path, self._parameters, self._source)

    def _find(self, verb: str, suffix: str, parameters: Parameters) -> bytes | None:
        try:
            return self._daemon.request(verb, self._path + suffix, parameters)
        except ShapedError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def _ask(self, suffix: str, bind: Mapping[str, int] | None, **subject: str | int | None) -> Json:
        if self._is_closed:
            raise ValueError("the document is closed")
        parameters = parameters_of({"bind": bind or {}})
        parameters += [(key, str(value)) for key, value in subject.items() if value is not None]
        body = self._find("GET", suffix, parameters)
        if body is None:
            self._send()
            body = self._daemon.request("GET", self._path + suffix, parameters)
        reply: Json = json.loads(body)
        return reply
