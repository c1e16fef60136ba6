import json
import os
import time
from collections import deque
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

# The server closes a connection that has been idle for five seconds.
_IDLE_SECONDS = 2


class ServerError(Exception):
    """The server refused a request or, with the code `unreachable`, gave no answer that can be read."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def _default_token(host: str) -> str:
    if token := os.environ.get("AHC_AGENT_TOKEN"):
        return token
    file = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "ahc", "agent.token")
    # This machine's token is for this machine's server.
    if host in ("127.0.0.1", "localhost", "::1") and file.exists():
        return file.read_text()
    raise ValueError("There is no token for the server. Give one, or set AHC_AGENT_TOKEN.")


class _Connection(HTTPConnection):
    """Sends a request in one write. `http.client` sends its head and its body apart, which wakes the server twice."""

    def request(self, *args: Any, **options: Any) -> None:
        self._parts: list[bytes] = []
        super().request(*args, **options)
        super().send(b"".join(self._parts))

    def send(self, data: Any) -> None:
        self._parts.append(data)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class Http:
    """Requests over connections that are kept open. Threads may share it."""

    def __init__(self, url: str, token: str | None, manifest: str | None, timeout: float) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"The server's address is like http://127.0.0.1:8484, and not {url!r}.")
        self._kind = _SecureConnection if address.scheme == "https" else _Connection
        self._host = address.netloc.rpartition("@")[2]
        self._base = address.path.rstrip("/") + "/v1"
        self._headers = {"Authorization": f"Bearer {(token or _default_token(address.hostname)).strip()}"}
        self._query = {"manifest": manifest} if manifest else {}
        self._timeout = timeout
        self._idle: deque[tuple[HTTPConnection, float, int]] = deque()

    def send(self, method: str, path: str, body: str | None = None, wait: float = 0) -> Any:
        """It is never sent twice, since the first may have been charged."""
        if query := {**self._query, "wait": f"{wait:.3f}"} if wait else self._query:
            path += f"?{urlencode(query)}"
        connection = self._kind(self._host, timeout=self._timeout + wait) if wait else self._connection()
        try:
            connection.request(method, self._base + path, body and body.encode(), self._headers)
            response = connection.getresponse()
            answer = json.loads(response.read() or "null")
            if response.status not in (200, 201, 204):
                connection.close()
                raise ServerError(answer["error"]["code"], answer["error"]["message"])
        except (OSError, HTTPException, ValueError, TypeError, KeyError) as error:
            connection.close()
            raise ServerError("unreachable", f"No ahc server answered at {self._host}: {error}") from error
        if wait:
            connection.close()
        else:
            self._idle.append((connection, time.monotonic(), os.getpid()))
        return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    def _connection(self) -> HTTPConnection:
        while True:
            try:
                connection, since, process = self._idle.pop()
            except IndexError:
                return self._kind(self._host, timeout=self._timeout)
            # After a fork, two processes would read each other's answers.
            if time.monotonic() - since < _IDLE_SECONDS and process == os.getpid():
                return connection
            connection.close()
