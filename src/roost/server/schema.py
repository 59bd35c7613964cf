"""The OpenAPI document, from which the dashboard's types are generated too."""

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
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    return document
