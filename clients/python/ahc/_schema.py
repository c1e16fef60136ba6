"""A call's arguments as its tool will get them. Each framework parses them with Pydantic, after the check."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel, create_model
from pydantic_core import to_jsonable_python

from ._json import to_json


def _plain(value: Any) -> Any:
    """Not `model_dump`, which leaves out and masks what the tool does get."""
    if isinstance(value, BaseModel):
        names = {name: field.alias or name for name, field in type(value).model_fields.items()}
        given = value.model_fields_set
        return {names.get(name, name): _plain(inner) for name, inner in value if inner is not None or name in given}
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(inner) for inner in value]
    if hasattr(value, "get_secret_value"):
        return _plain(value.get_secret_value())
    try:
        return to_json(value)
    except TypeError:
        # What is still not JSON is left for the check to refuse.
        return to_jsonable_python(value, fallback=lambda _: float("nan"))


@lru_cache(maxsize=1024)
def _without(schema: type[BaseModel], injected: frozenset[str]) -> type[BaseModel]:
    optional: dict[str, Any] = dict.fromkeys(injected, (Any, None))
    return create_model(schema.__name__, __base__=schema, **optional) if injected else schema


def parse_arguments(schema: Any, written: Any, injected: frozenset[str] = frozenset()) -> Any:
    """After the schema's defaults and validators. If they do not fit they stay as they are, for the tool to refuse.

    `injected` names the fields that the framework fills in.
    """
    if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        return written
    try:
        parsed = _without(schema, injected).model_validate(written)
    except Exception:
        return written
    return _plain(parsed)
