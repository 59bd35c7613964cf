import pytest

from roost.model.approval import Answer, chosen
from roost.model.errors import Invalid
from roost.providers.driving import forms

SCHEMA = {
    "type": "object",
    "required": ["name", "count"],
    "properties": {
        "name": {"type": "string", "title": "Name", "description": "Who is it for?", "minLength": 2},
        "count": {"type": "integer", "maximum": 9, "default": 3},
        "ratio": {"type": "number"},
        "urgent": {"type": "boolean", "default": False},
        "size": {
            "type": "string",
            "oneOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}],
        },
        "tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}, "default": ["b"]},
    },
}
CARD = forms.card("1", "shop", "Order", SCHEMA)


def content(*answers):
    assert chosen(CARD, Answer(answers=list(answers))) is None
    return forms.content(SCHEMA, list(answers))


def test_each_field_is_a_question_and_each_answer_has_its_fields_type():
    assert [question.default for question in CARD.questions] == [[], ["3"], [], ["No"], [], ["b"]]
    assert content(["Al"], ["4"], [".5"], ["No"], ["Large"], ["a", "b"]) == {
        "name": "Al", "count": 4, "ratio": 0.5, "urgent": False, "size": "l", "tags": ["a", "b"]
    }  # fmt: skip
    assert content(["Al"], ["0"], [], [], [], []) == {"name": "Al", "count": 0}


@pytest.mark.parametrize(
    ("name", "count", "cause"),
    [
        ([], ["1"], "empty"),
        (["A"], ["1"], "least is 2"),
        (["Al"], ["10"], "most is 9"),
        (["Al"], ["1.5"], "whole"),
    ],
)
def test_an_answer_that_the_form_does_not_take_is_refused(name, count, cause):
    with pytest.raises(Invalid, match=cause):
        content(name, count, [], [], [], [])


def test_only_a_form_without_fields_can_be_accepted_unfilled():
    assert [choice.id for choice in CARD.choices] == ["decline", "cancel"]
    assert forms.card("2", "shop", "Go on?", {}).choices[0] == forms.ACCEPT
