"""The routers of the API.

Compiled routes would be the largest part of the daemon's memory, and most are never called. So each is
compiled on first use, and a router is complete as it is made: including it in another would compile it all.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Depends
from fastapi.routing import APIRoute
from starlette.routing import compile_path

from roost.server.fields import refuse_unknown_fields
from roost.server.guard import API


class _Route(APIRoute):
    """A route that is compiled when more than its path's pattern is first asked of it."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self.path_regex = compile_path(path)[0]
        self._compile = partial(super().__init__, path, endpoint, **options)

    def __getattr__(self, name: str) -> Any:
        if compile_now := vars(self).pop("_compile", None):
            compile_now()
        return object.__getattribute__(self, name)


def api_router(tag: str | None = None) -> APIRouter:
    """A router under the API's prefix. `tag` groups its routes in the OpenAPI document."""
    return APIRouter(
        prefix=API,
        tags=[tag] if tag else None,
        dependencies=[Depends(refuse_unknown_fields)],
        route_class=_Route,
        generate_unique_id_function=lambda route: route.name,
    )
