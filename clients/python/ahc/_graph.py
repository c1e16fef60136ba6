"""What the adapters for LangChain and LangGraph share."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

from langchain_core.messages import HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command, interrupt

from ._adapter import check_resumable, read_messages, waits_for_user, with_note
from ._check import CallStopped, Check
from ._schema import Parsed, parse_arguments, plain
from ._session import Session

Output = TypeVar("Output")
# The conversation's session or, where one graph serves many, a function from a `thread_id` to its session.
Sessions = Session | Callable[[str], Session]

_NO_ANSWER = 'The run was not resumed with one decision for each request, as in {"decisions": [{"type": "approve"}]}.'
# The fields of each schema that the model does not write, which LangChain is slow to work out.
_injected: WeakKeyDictionary[type, frozenset[str]] = WeakKeyDictionary()


def find_session(sessions: Sessions) -> Session:
    if isinstance(sessions, Session):
        return sessions
    thread = get_config().get("configurable", {}).get("thread_id")
    if thread is None:
        raise TypeError("The guard needs a thread_id, by which to find the session.")
    return sessions(str(thread))


def _as_checked(tool: BaseTool, parsed: Parsed, fields: frozenset[str]) -> BaseTool:
    """A copy of the tool that runs with the values that were checked. Its own parse only adds what is injected."""

    def parse_input(written: Any, call_id: str | None) -> Any:
        again: Any = tool._parse_input(written, call_id)
        own = [name for name in again if name in fields]
        if parsed.model is not None:
            return {**again, **{name: getattr(parsed.model, name) for name in own}}
        if any(plain(again[name]) != parsed.args.get(name) for name in own):
            raise ToolException("The schema changed the input after it was checked.")
        return again

    return tool.model_copy(update={"_parse_input": parse_input})


def parse_call(call: ToolCall, tool: BaseTool | None) -> tuple[ToolCall, BaseTool | None]:
    """The call to check, and the tool to give the model's call to."""
    schema: Any = tool and tool.args_schema
    if tool is None or (fields := getattr(schema, "model_fields", None)) is None:
        return call, tool
    if schema not in _injected:
        _injected[schema] = frozenset(fields) - frozenset(getattr(tool.tool_call_schema, "model_fields", fields))
    parsed = parse_arguments(schema, call["args"], _injected[schema])
    return {**call, "args": parsed.args}, _as_checked(tool, parsed, frozenset(fields) - _injected[schema])


def _ask(asked: Sequence[tuple[ToolCall, Check]]) -> Sequence[Any]:
    """The user's decisions, in the shape of LangChain's human-in-the-loop middleware."""
    requests = [{"name": call["name"], "args": call["args"], "description": check.message} for call, check in asked]
    reviews = [{"action_name": call["name"], "allowed_decisions": ["approve", "reject"]} for call, _ in asked]
    answer = interrupt({"action_requests": requests, "review_configs": reviews})
    decisions = answer.get("decisions") if isinstance(answer, dict) else None
    return decisions if isinstance(decisions, list) and len(decisions) == len(asked) else [None] * len(asked)


def _answered(session: Session, call: ToolCall, check: Check, decision: Any) -> Check:
    kind = decision.get("type") if isinstance(decision, dict) else None
    if kind == "approve":
        return session.consent(call["name"], call["args"], check) if waits_for_user(check) else check
    if kind == "reject":
        session.decline(check)
    message = f"The user rejected it. {decision.get('message') or ''}".strip() if kind == "reject" else _NO_ANSWER
    return replace(check, verdict="deny", message=message, approval=None)


def check_calls(sessions: Sessions, calls: Sequence[ToolCall], messages: Sequence[Any]) -> tuple[Session, list[Check]]:
    """Checks all the calls of a step before any runs, and puts their asks into one interrupt.

    LangGraph runs the whole step again on resume, so a call that had run before the interrupt would run twice.
    """
    session, configurable = find_session(sessions), get_config().get("configurable", {})
    results = [message.content for message in messages if isinstance(message, ToolMessage)]
    read_messages(session, [message.content for message in messages if isinstance(message, HumanMessage)], results)
    step = configurable.get("checkpoint_ns") or uuid4().hex
    found = [
        check_resumable(session, call["id"] or "", call["name"], call["args"], f"{step}/{index}")
        for index, call in enumerate(calls)
    ]
    checks = [resumed.check for resumed in found]
    # The answers are for those that asked before. One that asks only now stays stopped.
    places = [index for index, resumed in enumerate(found) if resumed.was_asked]
    places = places or [index for index, check in enumerate(checks) if waits_for_user(check)]
    # With no thread there is no checkpointer, and an interrupt could never be resumed.
    if not places or configurable.get("thread_id") is None:
        return session, checks
    asked = [(calls[index], checks[index]) for index in places]
    # LangGraph hands out a step's answers in order, also those that an earlier attempt has used.
    for _ in range(max(resumed.answers_used for resumed in found)):
        _ask(asked)
    for index, decision in zip(places, _ask(asked), strict=True):
        checks[index] = _answered(session, calls[index], checks[index], decision)
    return session, checks


def _messages_in(output: Any) -> Iterator[ToolMessage]:
    """The tool's messages in what it or its node gives."""
    if isinstance(output, ToolMessage):
        yield output
    elif isinstance(output, dict) and "tool_call_id" in output:
        yield ToolMessage(**{key: output[key] for key in ("content", "tool_call_id", "status") if key in output})
    elif isinstance(output, Command):
        yield from _messages_in(output.update)
    elif isinstance(output, dict | list):
        for part in output.values() if isinstance(output, dict) else output:
            yield from _messages_in(part)


def _record(session: Session, check: Check, call: ToolCall, output: Any) -> None:
    own = [message for message in _messages_in(output) if message.tool_call_id == call["id"]]
    session.record(check.id, own[-1].content if own else None, error=bool(own) and own[-1].status == "error")
    if own:
        own[-1].content = with_note(check, own[-1].content)


def _refusal(check: Check, call: ToolCall) -> ToolMessage:
    return ToolMessage(str(CallStopped(check)), name=call["name"], tool_call_id=call["id"], status="error")


def run_call(session: Session, check: Check, call: ToolCall, execute: Callable[[], Output]) -> Output | ToolMessage:
    if not check.allowed:
        return _refusal(check, call)
    try:
        output = execute()
    except Exception as error:
        # The tool's own interrupt is no result.
        if not isinstance(error, GraphBubbleUp):
            session.record(check.id, str(error), error=True)
        raise
    _record(session, check, call, output)
    return output


async def run_call_async(
    session: Session, check: Check, call: ToolCall, execute: Callable[[], Awaitable[Output]]
) -> Output | ToolMessage:
    if not check.allowed:
        return _refusal(check, call)
    try:
        output = await execute()
    except Exception as error:
        if not isinstance(error, GraphBubbleUp):
            await asyncio.to_thread(session.record, check.id, str(error), error=True)
        raise
    await asyncio.to_thread(_record, session, check, call, output)
    return output
