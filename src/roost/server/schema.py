"""The OpenAPI document, from which the dashboard's types are generated too."""

import json
import re
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from roost.model.events import Event
from roost.model.requests import Problem
from roost.sentences.catalog import Sentence
from roost.sentences.fields import FIELDS


def describe(app: FastAPI) -> dict[str, Any]:
    """The OpenAPI document. It cannot describe sockets, so their events are added as the schema `Event`."""
    document = app.openapi()
    events = TypeAdapter(Event).json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
    components = document["components"]
    components["schemas"] = {**events.pop("$defs"), **components["schemas"], "Event": events}
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    _add_errors(operations, components["schemas"])
    _add_sentences(components["schemas"])
    taken = _named_in([operation.get("requestBody") for operation in operations], components["schemas"])
    given = _named_in([events, *(operation["responses"] for operation in operations)], components["schemas"])
    for name in taken - given:  # an answer may gain fields, but a request's unknown ones are refused
        components["schemas"][name]["additionalProperties"] = False
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    return document


def _add_errors(operations: list[dict[str, Any]], schemas: dict[str, Any]) -> None:
    """Give every operation the one shape of errors, which a request's wrong shape gets too."""
    schemas["Problem"] = TypeAdapter(Problem).json_schema(mode="serialization")
    for name in ("HTTPValidationError", "ValidationError"):
        schemas.pop(name, None)
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operation in operations:
        operation["responses"].pop("422", None)
        for status, description in (("4XX", "Client Error"), ("503", "Service Unavailable")):
            operation["responses"][status] = {"description": description, "content": content}


def _add_sentences(schemas: dict[str, Any]) -> None:
    """Describe the codes that an answer gains as it leaves, and which the model's classes lack."""
    sentence = TypeAdapter(Sentence).json_schema(ref_template="#/components/schemas/{model}")
    schemas |= sentence.pop("$defs")
    for kind, fields in FIELDS.items():
        for name in {kind.__name__, f"{kind.__name__}-Output"} & schemas.keys():
            properties = schemas[name]["properties"]
            each = {"type": "array", "items": {"anyOf": [sentence, {"type": "null"}]}}
            coded = {
                field: each if properties[field].get("type") == "array" else sentence for field in fields
            }
            properties["sentences"] = {"type": "object", "properties": coded}
    schemas["Problem"]["properties"]["sentences"] = schemas["Sentence"]["properties"]["sentences"]


def _named_in(parts: list[Any], schemas: dict[str, Any]) -> set[str]:
    """The schemas that these parts of the document refer to, at any depth."""
    found: set[str] = set()
    while new := set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(parts))) - found:
        found |= new
        parts = [schemas[name] for name in new]
    return found
