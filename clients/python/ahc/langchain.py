"""The adapter for LangChain's `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest

from ._adapter import require_listed
from ._graph import Sessions, check_calls, find_session, parse_call, run_call, run_call_async

__all__ = ["GuardMiddleware"]


class GuardMiddleware(AgentMiddleware[Any, Any]):
    """Checks each call before it runs, and records its result. Put it last, so that it sees the final call.

    A tool that the provider runs is refused. If it is listed in `unchecked`, it taints the session instead.
    """

    def __init__(self, session: Sessions, *, unchecked: Collection[str] = ()) -> None:
        self._sessions = session
        self._unchecked = unchecked

    def _note_provider_tools(self, request: ModelRequest[Any]) -> None:
        for tool in request.tools:
            if isinstance(tool, dict):
                name = str(tool.get("name") or tool.get("type") or next(iter(tool)))
                require_listed(self._unchecked, name, "runs at the provider")
                find_session(self._sessions).taint(name)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        self._note_provider_tools(request)
        return handler(request)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        await asyncio.to_thread(self._note_provider_tools, request)
        return await handler(request)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        call, tool = parse_call(request.tool_call, request.tool)
        session, [check] = check_calls(self._sessions, [call], request.state["messages"])
        return run_call(session, check, call, lambda: handler(replace(request, tool=tool)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        call, tool = parse_call(request.tool_call, request.tool)
        session, [check] = await asyncio.to_thread(check_calls, self._sessions, [call], request.state["messages"])
        return await run_call_async(session, check, call, lambda: handler(replace(request, tool=tool)))
