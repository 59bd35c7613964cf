"""Typed access to a request's fields, as strict as Herdr's."""

from typing import Any

from roost.herdr.protocol import SURROGATE, HerdrError


def invalid(reason: str) -> HerdrError:
    return HerdrError("invalid_request", f"invalid request: {reason}")


class Fields:
    """A JSON object whose fields are read by type.

    Each method raises `invalid_request` for a value of the wrong type. Unknown fields are ignored.
    """

    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise invalid("expected a JSON object")
        self._values: dict[str, Any] = values

    def nested(self, name: str) -> "Fields":
        if name not in self._values:
            raise invalid(f"missing field `{name}`")
        return Fields(self._values[name])

    def text(self, name: str) -> str:
        if (value := self.optional_text(name)) is None:
            raise invalid(f"missing field `{name}`")
        return value

    def optional_text(self, name: str) -> str | None:
        value = self._values.get(name)
        return None if value is None else _string(name, value)

    def number(self, name: str) -> int | None:
        value = self._values.get(name)
        if value is None or (type(value) is int and 0 <= value < 2**64):
            return value
        raise invalid(f"`{name}` must be an unsigned 64-bit integer")

    def flag(self, name: str) -> bool:
        if not isinstance(value := self._values.get(name, False), bool):
            raise invalid(f"`{name}` must be true or false")
        return value

    def texts(self, name: str, *, nullable: bool = False) -> dict[str, str]:
        """A map of strings. Where null is allowed it comes back as the empty string."""
        if not isinstance(values := self._values.get(name, {}), dict):
            raise invalid(f"`{name}` must be an object")
        return {
            _string(name, key): "" if nullable and value is None else _string(name, value)
            for key, value in values.items()
        }


def _string(name: str, value: object) -> str:
    if not isinstance(value, str) or SURROGATE.search(value):
        raise invalid(f"`{name}` must be a string of valid Unicode")
    return value
