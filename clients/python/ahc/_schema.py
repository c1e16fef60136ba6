"""A call's arguments as its tool will get them. Each framework would parse them with Pydantic only after the check."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, create_model
from pydantic_core import to_jsonable_python

from ._json import to_json


def plain(value: Any) -> Any:
    """Not `model_dump`, which leaves out and masks what the tool does get."""
    if isinstance(value, BaseModel):
        names = {name: field.alias or name for name, field in type(value).model_fields.items()}
        given = value.model_fields_set
        return {names.get(name, name): plain(inner) for name, inner in value if inner is not None or name in given}
    if isinstance(value, dict):
        return {name: plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(inner) for inner in value]
    if hasattr(value, "get_secret_value"):
        return plain(value.get_secret_value())
    try:
        return to_json(value)
    except TypeError:
        # What is still not JSON is left for the check to refuse.
        return to_jsonable_python(value, fallback=lambda _: float("nan"))


@lru_cache(maxsize=1024)
def _without(schema: type[BaseModel], injected: frozenset[str]) -> type[BaseModel]:
    optional: dict[str, Any] = dict.fromkeys(injected, (Any, None))
    return create_model(schema.__name__, __base__=schema, **optional) if injected else schema


@dataclass(frozen=True)
class Parsed:
    # To check.
    args: Any
    # To run the tool with, as a second parse may give another time or random value. None if there is no schema.
    model: BaseModel | None = None
    # Why the arguments do not fit. They are then checked as they were written.
    error: Exception | None = None


def parse_arguments(schema: Any, written: Any, injected: frozenset[str] = frozenset()) -> Parsed:
    """Applies the schema's defaults and validators. `injected` names the fields that the framework fills in."""
    if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        return Parsed(written)
    try:
        model = _without(schema, injected).model_validate(written)
    except Exception as error:
        return Parsed(written, error=error)
    return Parsed(plain(model), model)
