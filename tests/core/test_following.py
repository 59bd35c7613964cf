"""What `roost send --wait` takes for the reply."""

from types import SimpleNamespace

import pytest

from roost.client.following import _reply
from roost.model.errors import Conflict
from roost.model.item import Item


def client_with(prompt, *later):
    return SimpleNamespace(item=lambda *_: prompt, items=lambda *_, **__: later)


def test_what_the_agent_dropped_is_no_part_of_the_reply():
    tries = Item("b", 2, "assistant", "first try", undone=True), Item("c", 3, "assistant", "second try")
    assert _reply(client_with(Item("a", 1, "user", "go"), *tries), "s", "a") == "second try"


def test_a_dropped_prompt_does_not_get_a_later_ones_reply():
    later = Item("b", 2, "user", "other"), Item("c", 3, "assistant", "to the other")
    with pytest.raises(Conflict, match="dropped the message"):
        _reply(client_with(Item("a", 1, "user", "go", undone=True), *later), "s", "a")
