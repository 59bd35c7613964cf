"""The OpenAPI document, from which the dashboard's types are generated too."""

import json
import re
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from roost.model.events import Event


def describe(app: FastAPI) -> dict[str, Any]:
    """OpenAPI cannot describe sockets, so what the event socket sends is added as the schema `Event`."""
    document = app.openapi()
    events = TypeAdapter(Event).json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
    components = document["components"]
    components["schemas"] = {**events.pop("$defs"), **components["schemas"], "Event": events}
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    taken = _named_in([operation.get("requestBody") for operation in operations], components["schemas"])
    given = _named_in([events, *(operation["responses"] for operation in operations)], components["schemas"])
    for name in taken - given:  # an answer may gain fields, but a request's unknown ones are refused
        components["schemas"][name]["additionalProperties"] = False
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    return document


def _named_in(parts: list[Any], schemas: dict[str, Any]) -> set[str]:
    """The schemas that these parts of the document refer to, at any depth."""
    found: set[str] = set()
    while new := set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(parts))) - found:
        found |= new
        parts = [schemas[name] for name in new]
    return found
