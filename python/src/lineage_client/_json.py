"""JSON with every digit: a number with a fraction is read as a `Decimal`, and one is written as a number."""

from datetime import date, datetime
from typing import Any

import simplejson


def _as_text(value: object) -> str:
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise ValueError(f"the time {value} has no zone")
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def write_json(value: object) -> bytes:
    return simplejson.dumps(value, default=_as_text, ensure_ascii=False, separators=(",", ":")).encode()


def read_json(text: bytes) -> Any:
    return simplejson.loads(text.decode(), use_decimal=True)
