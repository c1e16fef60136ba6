"""The adapter for a LangGraph `ToolNode`."""

import asyncio
import copy
from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import get_executor_for_config
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from ._check import Check
from ._graph import Sessions, check_calls, parse_call, run_call, run_call_async

__all__ = ["guard_tool_node"]


def _with_tool(node: ToolNode, tool: BaseTool) -> ToolNode:
    own = copy.copy(node)
    own._tools_by_name = {**node.tools_by_name, tool.name: tool}
    own.func, own.afunc = own._func, own._afunc
    return own


def guard_tool_node(node: ToolNode, session: Sessions) -> Runnable[Any, Any]:
    """A node to use in place of this one, which checks each call before it runs and records its result."""
    key: str = getattr(node, "_messages_key", "messages")

    def calls_and_messages(state: Any) -> tuple[list[ToolCall], list[Any]]:
        messages = state if isinstance(state, list) else state[key] if isinstance(state, dict) else getattr(state, key)
        for message in reversed(messages):
            if isinstance(message, AIMessage):
                return message.tool_calls, messages
        # A `Send` may give the calls themselves.
        if messages and all(isinstance(call, dict) and call.get("type") == "tool_call" for call in messages):
            return messages, []
        raise ValueError("A tool node needs messages, with one from the model among them.")

    def parsed(calls: list[ToolCall]) -> tuple[list[ToolCall], list[ToolNode]]:
        pairs = [parse_call(call, node.tools_by_name.get(call["name"])) for call in calls]
        return [call for call, _ in pairs], [_with_tool(node, tool) if tool else node for _, tool in pairs]

    def only(call: ToolCall, state: Any) -> Any:
        return {"__type": "tool_call_with_context", "tool_call": call, "state": state}

    def combine(outputs: Iterable[Any], state: Any) -> Any:
        updates = [{key: [output]} if isinstance(output, ToolMessage) else output for output in outputs]
        # The node gives a list where a tool gave a `Command`.
        if any(isinstance(update, list) for update in updates):
            return [part for u in updates for part in (u if isinstance(u, list) else [Command(update=u)])]
        messages = [message for update in updates for message in update[key]]
        return messages if isinstance(state, list) and not isinstance(state[-1], dict) else {key: messages}

    def run(state: Any, config: RunnableConfig) -> Any:
        calls, messages = calls_and_messages(state)
        judged, nodes = parsed(calls)
        found, checks = check_calls(session, judged, messages)

        def one(call: ToolCall, check: Check, own: ToolNode) -> Any:
            return run_call(found, check, call, lambda: own.invoke(only(call, state), config))

        with get_executor_for_config(config) as executor:
            return combine(executor.map(one, calls, checks, nodes), state)

    async def run_async(state: Any, config: RunnableConfig) -> Any:
        calls, messages = calls_and_messages(state)
        judged, nodes = parsed(calls)
        found, checks = await asyncio.to_thread(check_calls, session, judged, messages)

        async def one(call: ToolCall, check: Check, own: ToolNode) -> Any:
            return await run_call_async(found, check, call, lambda: own.ainvoke(only(call, state), config))

        return combine(await asyncio.gather(*map(one, calls, checks, nodes)), state)

    return RunnableLambda(run, run_async, name=node.name)
