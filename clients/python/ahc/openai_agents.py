"""The adapter for the OpenAI Agents SDK."""

import asyncio
import copy
import inspect
import json
import re
import weakref
from collections.abc import Collection
from dataclasses import replace
from types import CellType, FunctionType
from typing import Any, TypeVar

from agents import Agent, FunctionTool, GuardrailFunctionOutput, Handoff, InputGuardrail, RunContextWrapper, Tool
from agents.tool_context import ToolContext

from ._adapter import check_resumable, read_messages, require_listed, waits_for_user, with_note
from ._check import CallStopped, Check
from ._schema import Parsed, parse_arguments
from ._session import Session

__all__ = ["guard_agent"]

Context = TypeVar("Context")

# The SDK catches what a tool raises, and by default gives the model a text that starts so.
_FAILED = "An error occurred while "
_HANDED_OFF = re.compile(r'\{"assistant": "[\w -]{1,40}"\}')
# By session and tool, then by call, since a run may be resumed with an agent that was guarded anew.
_open_asks: dict[tuple[str, str], dict[str, Check]] = {}
_MOST_KEPT = 4096


def _parsed(arguments: str) -> Any:
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        # For the server to refuse.
        return arguments


async def _holds(setting: Any, *given: Any) -> bool:
    """A tool's setting is a bool, or a function that may be async."""
    answer = setting(*given) if callable(setting) else setting
    return bool(await answer if inspect.isawaitable(answer) else answer)


def _schema_of(tool: FunctionTool) -> Any:
    """The Pydantic model of a `function_tool`, which only its inner function knows."""
    invoke = getattr(tool.on_invoke_tool, "_invoke_tool_impl", None)
    schema = inspect.getclosurevars(invoke).nonlocals.get("schema") if inspect.isfunction(invoke) else None
    return getattr(schema, "params_pydantic_model", None)


def _invoker_for(tool: FunctionTool, parsed: Parsed) -> Any:
    """The tool's `on_invoke_tool`, with a schema that gives what was checked in place of parsing again."""
    if parsed.model is None and parsed.error is None:
        return tool.on_invoke_tool

    def as_checked(**_: Any) -> Any:
        if parsed.error:
            raise parsed.error
        return parsed.model

    invoker: Any = copy.copy(tool.on_invoke_tool)
    invoke = invoker._invoke_tool_impl
    cells = dict(zip(invoke.__code__.co_freevars, invoke.__closure__, strict=True))
    cells["schema"] = CellType(replace(cells["schema"].cell_contents, params_pydantic_model=as_checked))
    invoker._invoke_tool_impl = FunctionType(invoke.__code__, invoke.__globals__, closure=tuple(cells.values()))
    return invoker


def _is_result(item: Any) -> bool:
    # A handoff is written as a call too, and its result is the SDK's own.
    return item.get("type") == "function_call_output" and not _HANDED_OFF.fullmatch(str(item.get("output")))


def _guard_tool(session: Session, tool: FunctionTool) -> FunctionTool:
    name: str = getattr(tool, "qualified_name", tool.name)
    held: dict[str, tuple[Any, Parsed, Check]] = {}
    failed: set[str] = set()
    schema = _schema_of(tool)
    inner = copy.copy(tool)

    if describe_error := getattr(tool, "_failure_error_function", None):

        def note_error(context: Any, error: Exception) -> Any:
            failed.add(context.tool_call_id)
            return describe_error(context, error)

        inner._failure_error_function = note_error

    async def asks_by_itself(context: RunContextWrapper[Any], args: Any, call_id: str) -> bool:
        return await _holds(tool.needs_approval, context, args, call_id)

    async def needs_approval(context: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> bool:
        # The SDK asks again on resume, and heeds a rejection only if this still holds.
        if context.is_tool_approved(name, call_id) is not None or await asks_by_itself(context, args, call_id):
            return True
        parsed = parse_arguments(schema, args)
        check = (await asyncio.to_thread(check_resumable, session, call_id, name, parsed.args)).check
        if waits_for_user(check):
            _open_asks.setdefault((session.id, name), {})[call_id] = check
            if len(_open_asks) > _MOST_KEPT:
                del _open_asks[next(iter(_open_asks))]
        else:
            held[call_id] = (args, parsed, check)
        return waits_for_user(check)

    async def is_enabled(context: RunContextWrapper[Any], agent: Any) -> bool:
        # A rejected call never comes back to its tool. But the SDK asks this before each turn of the model.
        asks = _open_asks.get((session.id, name), {})
        for call_id in list(asks):
            approved = context.is_tool_approved(name, call_id)
            if approved is not None and (asked := asks.pop(call_id, None)) is not None and not approved:
                await asyncio.to_thread(session.decline, asked)
        return await _holds(tool.is_enabled, context, agent)

    async def decide(context: ToolContext[Any], args: Any, parsed: Parsed) -> Check:
        call_id = context.tool_call_id
        resumed = await asyncio.to_thread(check_resumable, session, call_id, name, parsed.args)
        if not waits_for_user(resumed.check) or resumed.answers_used or not context.is_tool_approved(name, call_id):
            return resumed.check
        # `always_approve` also covers calls that the user never saw.
        if resumed.was_asked or await asks_by_itself(context, args, call_id):
            return await asyncio.to_thread(session.consent, name, parsed.args, resumed.check)
        return resumed.check

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        args = _parsed(arguments)
        if (earlier := held.pop(context.tool_call_id, None)) and earlier[0] == args:
            _, parsed, check = earlier
        else:
            parsed = parse_arguments(schema, args)
            check = await decide(context, args, parsed)
        if not check.allowed:
            return str(CallStopped(check))
        try:
            output = await _invoker_for(inner, parsed)(context, arguments)
        except Exception as error:
            await asyncio.to_thread(session.record, check.id, str(error), error=True)
            raise
        is_error = context.tool_call_id in failed or (isinstance(output, str) and output.startswith(_FAILED))
        failed.discard(context.tool_call_id)
        await asyncio.to_thread(session.record, check.id, output, error=is_error)
        return with_note(check, output)

    guarded = copy.copy(tool)
    guarded.needs_approval, guarded.is_enabled, guarded.on_invoke_tool = needs_approval, is_enabled, invoke
    return guarded


def guard_agent(agent: Agent[Context], session: Session, *, unchecked: Collection[str] = ()) -> Agent[Context]:
    """A copy of the agent, and of those that it hands off to, in which each call is checked and its result recorded.

    A tool that runs out of sight is refused. If it is listed in `unchecked`, it taints the session instead.
    """
    copies: dict[int, tuple[Agent[Any], Agent[Any]]] = {}

    async def read_input(_context: Any, _agent: Any, given: Any) -> GuardrailFunctionOutput:
        """The only place in which an agent sees a run's input."""
        items = [] if isinstance(given, str) else given
        contents = [item.get("content") for item in items if item.get("role") == "user"]
        await asyncio.to_thread(
            read_messages, session, contents, [item["output"] for item in filter(_is_result, items)]
        )
        return GuardrailFunctionOutput(output_info=None, tripwire_triggered=False)

    def unseen(name: str, why: str) -> None:
        require_listed(unchecked, name, why)
        session.taint(name)

    def guard_any(tool: Tool) -> Tool:
        sub_agent = getattr(tool, "_agent_instance", None)
        guarded_by = getattr(sub_agent, "_ahc_session", None)
        if not isinstance(tool, FunctionTool):
            unseen(tool.name, "is not a function tool")
        elif sub_agent and not guarded_by:
            unseen(tool.name, "is an agent that is not guarded")
        elif guarded_by != session.id:
            return _guard_tool(session, tool)
        return tool

    def guard_handoff(handoff: Agent[Any] | Handoff[Any, Any]) -> Agent[Any] | Handoff[Any, Any]:
        if not isinstance(handoff, Handoff):
            return guard(handoff)

        async def hand_off(context: RunContextWrapper[Any], arguments: str) -> Agent[Any]:
            return guard(await handoff.on_invoke_handoff(context, arguments))

        guarded = copy.copy(handoff)
        guarded.on_invoke_handoff = hand_off
        # A stored run finds its agents by this reference.
        if handoff._agent_ref and (target := handoff._agent_ref()) and isinstance(target, Agent):
            guarded._agent_ref = weakref.ref(guard(target))
        return guarded

    def guard(original: Agent[Any]) -> Agent[Any]:
        if id(original) in copies:
            return copies[id(original)][1]
        for server in original.mcp_servers:
            unseen(server.name, "is an MCP server, whose tools are not among the agent's")
        # Its file and shell tools are added during the run.
        if hasattr(original, "capabilities"):
            unseen(original.name, "is a sandbox agent")
        guardrails = [*original.input_guardrails, InputGuardrail(read_input, "ahc", run_in_parallel=False)]
        guarded = original.clone(tools=[guard_any(tool) for tool in original.tools], input_guardrails=guardrails)
        vars(guarded)["_ahc_session"] = session.id
        copies[id(original)] = (original, guarded)
        guarded.handoffs = [guard_handoff(handoff) for handoff in original.handoffs]
        return guarded

    return guard(agent)
