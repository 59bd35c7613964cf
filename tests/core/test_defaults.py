from dataclasses import asdict

from roost.model import wire
from roost.model.approval import Question


def test_a_field_that_the_input_left_to_its_default_is_in_the_output():
    read = wire.decode('{"text": "Title"}', Question)
    assert wire.decode(wire.encode(read), dict) == asdict(Question("Title"))
