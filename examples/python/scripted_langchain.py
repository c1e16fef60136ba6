from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from shop import Turns, next_calls


class ScriptedModel(BaseChatModel):
    turns: Turns

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: Any, **__: Any) -> "ScriptedModel":
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        calls = next_calls(self.turns, sum(isinstance(message, ToolMessage) for message in messages))
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])
