"""What the results have in common."""

from decimal import Decimal
from typing import Any


def plain(result: Any) -> dict[str, Any]:
    """A result's fields as JSON values, with the terms of its problem among them."""
    fields = {name: json_value(value) for name, value in vars(result).items() if name not in ("terms", "_account")}
    return fields | result.terms


def json_value(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, list | tuple):
        return list(map(json_value, value))
    return value
