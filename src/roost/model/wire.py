"""The model as JSON."""

import json
import re
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import msgspec

T = TypeVar("T")

encode = msgspec.json.encode
to_builtins = msgspec.to_builtins
DecodeError = msgspec.DecodeError

_SURROGATE = re.compile("[\ud800-\udfff]")


class SlottedData:
    """`Data` for a dataclass with slots, which is quicker where there are many."""

    __slots__: tuple[str, ...] = ()
    __pydantic_config__ = {"json_schema_serialization_defaults_required": True}  # noqa: RUF012
    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]

    def but(self, **changes: object) -> Self:
        """A copy with these fields changed, as from `dataclasses.replace`, which is five times as slow."""
        kind: Any = type(self)
        copy: Self = kind(*_values_of(kind)(self))
        for name in changes:
            setattr(copy, name, changes[name])
        return copy


class Data(SlottedData):
    """Base of the model's dataclasses: in API output a field with a default is still always present."""

    def __post_init__(self) -> None:
        # msgspec leaves a default that the input lacked on the class, and encodes only the instance's own.
        if len(self.__dict__) < len(self.__dataclass_fields__):
            self.__dict__.update({name: getattr(self, name) for name in self.__dataclass_fields__})


@cache
def _values_of(kind: Any) -> Callable[[object], tuple[Any, ...]]:
    return attrgetter(*kind.__dataclass_fields__)


def decode(data: bytes | str, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind)


def convert(value: object, kind: type[T]) -> T:
    return msgspec.convert(value, type=kind)


def whole_characters(text: str) -> str:
    """Replace the half characters that JavaScript leaves when it cuts an emoji; UTF-8 cannot hold them."""
    return _SURROGATE.sub("\ufffd", text)


def foreign_object(line: bytes | str) -> dict[str, Any] | None:
    """A JSON object that another program wrote, fit to store; None if the line is anything else."""
    try:
        try:
            value = msgspec.json.decode(line)
        except ValueError:  # only `json` takes half characters, a byte-order mark and NaN
            lenient = json.loads(line, parse_constant=lambda _: None)
            value = msgspec.json.decode(whole_characters(json.dumps(lenient, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def nests_past(limit: int, text: bytes, value: object) -> bool:
    """Whether the JSON `text`, which reads as `value`, has more than `limit` levels."""
    # `replace` finds a rare byte far more quickly than `count` does.
    if len(text) <= 2 * limit or len(text) - len(text.replace(b"[", b"").replace(b"{", b"")) <= limit:
        return False
    level: list[Any] = [[value]]
    for _ in range(limit + 1):
        inner = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in inner if isinstance(item, dict | list)]):
            return False
    return True
