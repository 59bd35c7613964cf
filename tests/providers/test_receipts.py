from types import SimpleNamespace

import pytest

from roost.model.item import Item
from roost.providers.driving.receipts import Receipts


@pytest.mark.parametrize(
    ("recorded", "replaced"),
    [("/model opus", "first"), ("/usage", "second"), ("/etc/hosts is text", None), ("!ls", None)],
)
def test_a_recorded_command_takes_the_place_of_its_own_stand_in(recorded, replaced):
    told = []
    report = SimpleNamespace(in_flight=[], stored_item=lambda _: None, item=lambda _, **how: told.append(how))
    Receipts(report, {"first": "/model", "second": "/cost"}).record(Item("id", 1.0, "user", recorded))
    assert told == [{"replaces": replaced, "message": None}]
