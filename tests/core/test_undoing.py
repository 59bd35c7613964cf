"""Which items are undone follows from the `undoes` of the later ones."""

from contextlib import closing

import pytest

from roost.model.item import Item, Tool, updated
from roost.store import database
from roost.store.tables import Tables


@pytest.fixture
def items(tmp_path):
    with closing(database.connect(tmp_path / "db")) as db:
        yield Tables(db, "machine").items


def write(items, script):
    """`c<b` is an item `c` that undoes `b`. Gives the ids of the undone items."""
    for word in script.split():
        item_id, _, undoes = word.partition("<")
        items.put("s", Item(item_id, 1.0, "user", item_id, undoes=undoes or None))
    return "".join(item.id for item in items.before("s", None, 100).items if item.undone)


@pytest.mark.parametrize(
    ("script", "undone"),
    [
        ("a b c d<b e", "bc"),
        ("a b c<a", "ab"),
        ("a b c<b d e<b", "bcd"),
        ("a b c<b d e<c", "cd"),  # back to the branch that was left
        ("a b c<b d e<c f g<e", "bef"),
        ("a b c<nowhere", ""),
        ("a b c<b d a b c<b d", "b"),  # read again
        ("a b c d c<b", "b"),  # read again by a reader that knows more
    ],
)
def test_what_the_agent_went_back_over_is_undone(items, script, undone):
    assert write(items, script) == undone


def test_a_long_item_is_marked_whole_and_as_a_preview(items):
    items.put("s", Item("a", 1.0, "terminal", "x" * 20_000))
    assert write(items, "b<a") == "a"
    assert items.get("s", "a").undone and len(items.get("s", "a").text) == 20_000


def test_a_call_that_is_read_again_keeps_its_result(items):
    running, ended = (Item("a", 1.0, "tool", tool=Tool("sh", status=s)) for s in ("running", "failed"))
    assert updated(ended, running) == ended == updated(running, ended)
    items.put("s", running)
    items.put("s", Item("b", 1.0, "assistant", '"status":"running"'))
    assert items.open_calls("s") == ["a"]
