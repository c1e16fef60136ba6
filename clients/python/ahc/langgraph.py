"""The adapter for a LangGraph `ToolNode`."""

import asyncio
from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import get_executor_for_config
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from ._check import Check
from ._graph import Sessions, check_calls, parse_call, run_call, run_call_async

__all__ = ["guard_tool_node"]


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

    def parsed(calls: list[ToolCall]) -> list[ToolCall]:
        return [parse_call(call, node.tools_by_name.get(call["name"])) for call in calls]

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
        found, checks = check_calls(session, parsed(calls), messages)

        def one(call: ToolCall, check: Check) -> Any:
            return run_call(found, check, call, lambda: node.invoke(only(call, state), config))

        with get_executor_for_config(config) as executor:
            return combine(executor.map(one, calls, checks), state)

    async def run_async(state: Any, config: RunnableConfig) -> Any:
        calls, messages = calls_and_messages(state)
        found, checks = await asyncio.to_thread(check_calls, session, parsed(calls), messages)

        async def one(call: ToolCall, check: Check) -> Any:
            return await run_call_async(found, check, call, lambda: node.ainvoke(only(call, state), config))

        return combine(await asyncio.gather(*map(one, calls, checks)), state)

    return RunnableLambda(run, run_async, name=node.name)
