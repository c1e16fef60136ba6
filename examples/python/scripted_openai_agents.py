import json
from typing import Any

from agents import Model, ModelResponse, Usage, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText
from shop import Turns, next_calls

set_tracing_disabled(True)

_TEXT = ResponseOutputText(type="output_text", text="Done.", annotations=[])
_DONE = ResponseOutputMessage(id="done", type="message", role="assistant", status="completed", content=[_TEXT])


class ScriptedModel(Model):
    def __init__(self, turns: Turns) -> None:
        self.turns = turns
        self.results: list[tuple[str, str]] = []

    async def get_response(self, system_instructions: Any, input: Any, *_: Any, **__: Any) -> ModelResponse:
        self.results = [
            (item["call_id"], item["output"]) for item in input if item.get("type") == "function_call_output"
        ]
        calls: list[Any] = [
            ResponseFunctionToolCall(
                type="function_call", call_id=call["id"], name=call["name"], arguments=json.dumps(call["args"])
            )
            for call in next_calls(self.turns, len(self.results))
        ]
        return ModelResponse(output=calls or [_DONE], usage=Usage(), response_id=None)

    def stream_response(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError
