from dataclasses import replace
from types import SimpleNamespace

import pytest

from roost.model.item import Item
from roost.model.message import Message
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


CUT_SHORT = Message("m", "s", "text", "sending", sent_at=10.0)


@pytest.mark.parametrize(
    ("changes", "last_prompt_at", "never_arrived"),
    [
        ({}, None, True),
        ({}, 9.0, True),
        ({}, 11.0, False),
        ({"status": "accepted"}, 9.0, False),
        ({"is_command": True}, 9.0, False),
        ({"sent_at": 20.0}, 9.0, False),  # handed over again since the crash, and swallowed
    ],
)
def test_the_record_settles_only_a_message_whose_hand_over_was_cut_short(
    changes, last_prompt_at, never_arrived
):
    prompts = [Item("id", last_prompt_at, "user", "other")] if last_prompt_at else []
    receipts = Receipts(SimpleNamespace(in_flight=[CUT_SHORT], prompts=lambda: iter(prompts)))
    assert receipts.never_arrived(replace(CUT_SHORT, **changes)) == never_arrived
