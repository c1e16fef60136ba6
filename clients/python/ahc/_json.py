import dataclasses
import json
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID


def to_json(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        # As text it fails a rule on numbers, where a rounded number might pass.
        number = int(value) if value == value.to_integral_value() else float(value)
        return number if Decimal(str(number)) == value else str(value)
    if isinstance(value, PurePath | UUID):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, set | frozenset):
        return list(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"A value of type {type(value).__name__} is not JSON.")


def _or_text(value: Any) -> Any:
    try:
        return to_json(value)
    except TypeError:
        return str(value)


UNFIT = (TypeError, ValueError, ArithmeticError, RecursionError)

encode = json.JSONEncoder(default=to_json, allow_nan=False).encode
_encode_leniently = json.JSONEncoder(default=_or_text, allow_nan=False).encode


def encode_with_output(body: dict[str, Any], key: str) -> str:
    """What is not JSON under `key` goes as its text, which is how a model would read it."""
    try:
        return _encode_leniently(body)
    except UNFIT:
        return encode({**body, key: str(body[key])})
