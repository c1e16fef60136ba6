"""What the adapters for frameworks share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any
from weakref import WeakSet

from ._check import Check
from ._session import Session

_begun: WeakSet[Session] = WeakSet()
_attached: WeakSet[Session] = WeakSet()


@dataclass(frozen=True)
class Resumed:
    check: Check
    # The user was asked before the run was interrupted, so their answer counts whatever the verdict.
    was_asked: bool
    # How often this very call has been approved and has run.
    answers_used: int


def waits_for_user(check: Check) -> bool:
    return check.approval is not None and (not check.approvers or "user" in check.approvers)


def with_note(check: Check, output: Any) -> Any:
    """An output that is text, with what those who approved the call wrote for the agent."""
    return f"{output}\n\nThe approver's note: {check.note}" if check.note and isinstance(output, str) else output


def _is_typed(part: Any) -> bool:
    # In LangChain a text with a `source_type` is a file's.
    return isinstance(part, str) or (part.get("type") in ("text", "input_text") and "source_type" not in part)


def read_messages(session: Session, user_contents: Sequence[Any], results: Sequence[Any]) -> None:
    """Tells the session what the model has read: files in the user's messages, and earlier results of tools."""
    # A new session under an old conversation must not pass for clean.
    if results and session not in _begun:
        if session.status()["steps"] == 0:
            session.taint("history", results)
        _begun.add(session)
    parts = (part for content in user_contents if isinstance(content, list) for part in content)
    if session not in _attached and not all(map(_is_typed, parts)):
        session.taint("attachment")
        _attached.add(session)


def check_resumable(session: Session, call_id: str, tool: str, args: Any, step: str | None = None) -> Resumed:
    """Checks a call that the framework may come to again, in any process, under ids that are the same each time.

    Each run of the tool takes the next id, and is charged. `step` names a step that is run again as a whole on resume:
    a call that it let through, and that has not ended, is not charged again.
    """
    answers_used = 0
    for attempt in count(1):
        check = session.check(tool, args, id=f"{call_id[:200]}:{(step or '')[-200:]}#{attempt}")
        was_asked = check.earlier.get("asked", False)
        if check.earlier.get("differs"):
            continue
        if not (check.earlier.get("ran") or (check.repeated and step is None)):
            break
        answers_used += was_asked
    return Resumed(check, was_asked, answers_used)


def require_listed(unchecked: Collection[str], name: str, why: str) -> None:
    """Raises for a tool that runs out of the adapter's sight, unless it is listed."""
    if isinstance(unchecked, str) or name not in unchecked:
        raise TypeError(f"The tool {name!r} {why}, so no policy can stop it. To accept that, list it in unchecked.")
