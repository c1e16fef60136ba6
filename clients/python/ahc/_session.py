import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, overload
from urllib.parse import quote

from ._check import Check, read_check
from ._decorator import Tool, guarded
from ._http import Http, ServerError
from ._json import UNFIT, encode, encode_with_output

Facts = Mapping[str, Any]

_LONGEST_WAIT_SECONDS = 30
_current: ContextVar["Session"] = ContextVar("ahc.session")


def _text(answer: Any, name: str) -> str:
    if isinstance(answer, dict) and isinstance(value := answer.get(name), str):
        return value
    raise ServerError("unreachable", f"The server's answer has no {name}.")


class Session:
    """What an agent has read, spent and been allowed in one conversation. Its state is all on the server."""

    def __init__(self, http: Http, id: str) -> None:
        self.id = id
        self._http = http
        self._path = f"/sessions/{quote(id, safe='')}"
        self._exit = ExitStack()

    def check(
        self,
        tool: str,
        args: Facts | None = None,
        *,
        id: str | None = None,
        context: Facts | None = None,
        usage: Facts | None = None,
        host_asks: bool = False,
        wait: float = 0,
    ) -> Check:
        """Decides a call, and charges it if it is allowed. Any failure is a denial.

        With `wait`, an ask waits that many seconds for its approval.
        """
        call = {"id": id, "tool": tool, "args": args, "context": context, "usage": usage, "hostAsks": host_asks}
        deadline = time.monotonic() + wait
        try:
            check = self._check(call)
            while check.approval and (left := deadline - time.monotonic()) > 0:
                if self.wait(check.approval, left) == "pending":
                    break
                check = self._check(call)
            return check
        except ServerError as error:
            reason = "SESSION_STOPPED" if error.code == "session_gone" else "ENGINE_ERROR"
            return Check(id or "", "deny", reason, f"The call is denied after a fault. {error}")

    def _check(self, call: dict[str, Any]) -> Check:
        try:
            body = encode(call)
        except UNFIT as error:
            # No session takes such a context, so the server logs a denial.
            return replace(self._check({"tool": str(call["tool"]), "context": "failed"}), message=str(error))
        answer = self._http.send("POST", f"{self._path}/check", body)
        try:
            return read_check(answer)
        except (TypeError, AttributeError) as error:
            raise ServerError("unreachable", "The answer is not a decision.") from error

    def record(self, id: str, output: Any = None, *, error: bool = False, spent: Any = None) -> None:
        """Takes in a call's result. If this raises, the model must not see it."""
        result = {"id": id, "output": output, "error": error, "spent": spent}
        self._http.send("POST", f"{self._path}/record", encode_with_output(result, "output"))

    def wait(self, approval: str, timeout: float) -> str:
        """Waits for an approval's answer, and gives its status, which is `pending` once the time is up."""
        deadline = time.monotonic() + timeout
        while True:
            seconds = min(max(deadline - time.monotonic(), 0), _LONGEST_WAIT_SECONDS)
            path = f"/approvals/{quote(approval, safe='')}"
            status = _text(self._http.send("GET", path, wait=seconds), "status")
            if status != "pending" or time.monotonic() >= deadline:
                return status

    def consent(self, tool: str, args: Facts | None, asked: Check) -> Check:
        """Passes on the user's Yes to a call that asked, and decides it again. Other approvers are still needed."""
        if "user" in asked.approvers and len(asked.approvers) > 1:
            # If the answer is not taken, the check says what the call waits for.
            with suppress(ServerError):
                self._http.send("POST", f"/approvals/{asked.approval}/approve", "{}")
        check = self.check(tool, args, id=asked.id, host_asks=True)
        return replace(check, verdict="allow") if check.verdict == "ask" and not check.approval else check

    def decline(self, asked: Check) -> None:
        """Passes on the user's No, which closes the call's approval if that is still open."""
        if asked.approval:
            with suppress(ServerError):
                self._http.send("POST", f"/approvals/{quote(asked.approval, safe='')}/reject", '{"once": true}')

    def hear(self, prompt: str) -> None:
        """Adds words that the user wrote, which vouch for the values in them."""
        self._http.send("POST", f"{self._path}/hear", encode({"prompt": prompt}))

    def add_context(self, context: Facts) -> None:
        self._http.send("POST", f"{self._path}/context", encode({"context": context}))

    def taint(self, channel: str, content: Any = None) -> None:
        """Reports something untrusted that reached the agent by no tool call."""
        body = encode_with_output({"channel": channel, "content": content}, "content")
        self._http.send("POST", f"{self._path}/taint", body)

    def spawn(self, prompt: str | None = None, *, actor: str | None = None, trust: str | None = None) -> "Session":
        """Opens a sub-agent's session."""
        body = encode({"prompt": prompt, "actor": actor, "trust": trust})
        return Session(self._http, _text(self._http.send("POST", f"{self._path}/spawn", body), "id"))

    def status(self) -> dict[str, Any]:
        return dict(self._http.send("GET", self._path))

    def tools(self) -> list[str]:
        """The tools that the caller's level and profile leave."""
        return list(self._http.send("GET", f"{self._path}/tools")["tools"])

    def end(self) -> None:
        self._http.send("DELETE", self._path)

    @overload
    def guard(self, tool: Tool, /, *, wait: float = 0) -> Tool: ...
    @overload
    def guard(self, tool: str | None = None, /, *, wait: float = 0) -> Callable[[Tool], Tool]: ...
    def guard(self, tool: Any = None, /, *, wait: float = 0) -> Any:
        """Decorates a function, sync or async, so that each call is checked and recorded, or raises `CallStopped`."""
        return _decorate(tool, lambda: self, wait)

    @contextmanager
    def use(self) -> Iterator["Session"]:
        """Makes this the session of `ahc.guard` within a `with`."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)

    def __enter__(self) -> "Session":
        self._exit.callback(self.end)
        return self._exit.enter_context(self.use())

    def __exit__(self, *_: object) -> None:
        # A session that cannot be ended expires.
        with suppress(ServerError):
            self._exit.close()


def _decorate(tool: Any, find_session: Callable[[], Session], wait: float) -> Any:
    if callable(tool):
        return guarded(tool, find_session, None, wait)
    return lambda function: guarded(function, find_session, tool, wait)


def _current_session() -> Session:
    if session := _current.get(None):
        return session
    raise RuntimeError("A guarded tool was called with no session. Call it within `with session.use():`.")


@overload
def guard(tool: Tool, /, *, wait: float = 0) -> Tool: ...
@overload
def guard(tool: str | None = None, /, *, wait: float = 0) -> Callable[[Tool], Tool]: ...
def guard(tool: Any = None, /, *, wait: float = 0) -> Any:
    """As `Session.guard`, for whichever session is in use when the function is called."""
    return _decorate(tool, _current_session, wait)


class Client:
    """A server. By default that of `AHC_URL` or of this machine, with `AHC_AGENT_TOKEN` or the server's token file."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, manifest: str | None = None, timeout: float = 30
    ) -> None:
        self._http = Http(url or os.environ.get("AHC_URL") or "http://127.0.0.1:8484", token, manifest, timeout)

    def open(
        self,
        prompt: str | None = None,
        *,
        context: Facts | None = None,
        actor: str | None = None,
        trust: str | None = None,
        user: str | None = None,
        labels: Mapping[str, str] | None = None,
        expires_in_seconds: float | None = None,
    ) -> Session:
        """Opens a session. `prompt` is the user's own words, and `context` holds facts from the host."""
        options = {"prompt": prompt, "context": context, "actor": actor, "trust": trust, "user": user}
        body = encode({**options, "labels": labels, "expiresInSeconds": expires_in_seconds})
        return Session(self._http, _text(self._http.send("POST", "/sessions", body), "id"))

    def resume(self, id: str) -> Session:
        """Opens a session that must exist."""
        session = Session(self._http, id)
        session.status()
        return session

    def close(self) -> None:
        self._http.close()
