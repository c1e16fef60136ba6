import asyncio
import functools
import inspect
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

from ._check import CallStopped, Check

Tool = TypeVar("Tool", bound=Callable[..., Any])


class _Session(Protocol):
    def check(self, tool: str, args: dict[str, Any], *, wait: float) -> Check: ...
    def record(self, id: str, output: Any, *, error: bool = False) -> None: ...


def _arguments(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """By name and with their defaults, as the function will get them."""
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named: dict[str, Any] = {}
    for index, (name, value) in enumerate(bound.arguments.items()):
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            named = {**value, **named}
        elif index > 0 or name not in ("self", "cls"):
            named[name] = value
    return named


def guarded(function: Tool, find_session: Callable[[], _Session], name: str | None, wait: float) -> Tool:
    tool, signature = name or function.__name__, inspect.signature(function)
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{tool} is a generator, whose values could not be recorded before they are read.")

    def admit(session: _Session, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        check = session.check(tool, _arguments(signature, args, kwargs), wait=wait)
        if not check.allowed:
            raise CallStopped(check)
        return check.id

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        session = find_session()
        call = admit(session, args, kwargs)
        try:
            output = function(*args, **kwargs)
        except Exception as error:
            session.record(call, str(error), error=True)
            raise
        session.record(call, output)
        return output

    @functools.wraps(function)
    async def run_async(*args: Any, **kwargs: Any) -> Any:
        session = find_session()
        call = await asyncio.to_thread(admit, session, args, kwargs)
        try:
            output = await function(*args, **kwargs)
        except Exception as error:
            await asyncio.to_thread(session.record, call, str(error), error=True)
            raise
        await asyncio.to_thread(session.record, call, output)
        return output

    return cast(Tool, run_async if inspect.iscoroutinefunction(function) else run)
