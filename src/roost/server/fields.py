"""Refuses a request whose body has a field that its route does not know.

A misspelt field would otherwise be ignored, and the request would do something other than was meant.
Only requests are this strict: stored data and other machines' events may come from a later version.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from starlette.requests import HTTPConnection

from roost.model import wire
from roost.model.errors import Invalid
from roost.model.item import one_line
from roost.server.guard import API

_TAKE_FILES = ("upload_attachment",)
_UNKNOWN = ("unexpected_keyword_argument", "extra_forbidden")


@dataclass
class _NoFields:
    """The body of a route that takes none."""


async def refuse_unknown_fields(connection: HTTPConnection) -> None:
    """Raise `Invalid` if the body has a field that its route does not know.

    Every route depends on this. It runs first, so a request for a far session is checked too.
    """
    route = connection.scope["route"]
    if not isinstance(connection, Request) or not route.include_in_schema:
        return  # a socket, or a request that another machine will check
    if connection.method == "GET" or route.name in _TAKE_FILES:
        return
    if not (given := wire.foreign_object(await connection.body() or b"{}")):
        return
    kind = route.body_field.field_info.annotation if route.body_field else _NoFields
    try:
        _adapter(kind).validate_python(given, extra="forbid")
    except ValidationError as error:  # its other faults are the route's to report
        if names := [".".join(map(str, each["loc"])) for each in error.errors() if each["type"] in _UNKNOWN]:
            raise Invalid(
                f"Unknown field{'s' * (len(names) > 1)}: {one_line(', '.join(names))}. "
                f"See {API}/openapi.json for those of this request."
            ) from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
