"""An MCP server's form (an elicitation) as a card, and the card's answers as the form's content.

The form is a JSON Schema of one flat object: strings, numbers, booleans, and choices of one or several.
"""

from typing import Any

from roost.model.approval import Approval, Choice, Option, Question
from roost.model.errors import Invalid

ACCEPT = Choice("accept", "Accept", "allow")
DECLINE = Choice("decline", "Decline", "deny")
CANCEL = Choice("cancel", "Cancel", "deny")
"""Each id is the `action` of MCP's reply. Answers to the questions mean `accept`."""

_BOUNDS = {"minimum": "maximum", "minLength": "maxLength", "minItems": "maxItems"}


def card(approval_id: str, server: str, message: str, schema: dict[str, Any]) -> Approval:
    required = schema.get("required") or ()
    questions = [_question(name, field, name in required) for name, field in _fields(schema).items()]
    choices = [DECLINE, CANCEL] if questions else [ACCEPT, DECLINE, CANCEL]
    return Approval(approval_id, "form", server, choices, text=message, questions=questions)


def content(schema: dict[str, Any], answers: list[list[str]] | None) -> dict[str, Any]:
    """The `content` of the reply. Raises `Invalid` for an answer outside its field's bounds."""
    given = zip(_fields(schema).items(), answers or (), strict=False)
    return {name: _value(name, field, answer) for (name, field), answer in given if answer}


def _fields(schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: each for name, each in (schema.get("properties") or {}).items() if isinstance(each, dict)}


def _question(name: str, field: dict[str, Any], is_required: bool) -> Question:
    values, default, kind = _values(field), field.get("default"), field.get("type")
    defaults = default if isinstance(default, list) else [] if default is None else [default]
    return Question(
        text=str(field.get("description") or field.get("title") or name),
        header=str(field.get("title") or name) if field.get("description") else "",
        options=[Option(label) for label in values],
        multiple=kind == "array",
        free_text=not values,
        optional=not is_required,
        takes=kind if kind in ("integer", "number") and not values else "text",
        default=[k for k, v in values.items() if v in defaults] if values else list(map(str, defaults)),
    )


def _values(field: dict[str, Any]) -> dict[str, Any]:
    """What each of a field's options stands for, by its label."""
    if field.get("type") == "boolean":
        return {"Yes": True, "No": False}
    field = field.get("items") or field
    titled = field.get("oneOf") or field.get("anyOf") or ()
    values = [each.get("const") for each in titled] or field.get("enum") or []
    labels = [each.get("title") for each in titled] or field.get("enumNames") or values
    if not all(labels) or len(set(labels)) != len(values):
        labels = values
    return dict(zip(map(str, labels), values, strict=True))


def _value(name: str, field: dict[str, Any], answer: list[str]) -> Any:
    kind, values = field.get("type"), _values(field)
    picked: list[Any] = [values.get(label, label) for label in answer]
    value = picked if kind == "array" else picked[0]
    if kind in ("integer", "number") and not values:
        value = float(answer[0]) if "." in answer[0] else int(answer[0])
    size = len(value) if isinstance(value, str | list) else value
    title = field.get("title") or name
    for low, high in _BOUNDS.items():
        if field.get(low) is not None and size < field[low]:
            raise Invalid(f"The answer to {title!r} is too small or too short. The least is {field[low]}.")
        if field.get(high) is not None and size > field[high]:
            raise Invalid(f"The answer to {title!r} is too large or too long. The most is {field[high]}.")
    return value
