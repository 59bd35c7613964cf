"""The outbox's pure rules."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roost.model.message import IN_FLIGHT, Message, MessageStatus
from roost.model.outbox import match_receipt, next_step
from roost.model.session import Hold, Session, State

WAITING = [status for status in get_args(MessageStatus) if status not in ("delivered", "cancelled")]


def session(state, **fields):
    return Session("s", "demo", "m", "/", state=state, **{"capabilities": ["send", "send_now"]} | fields)


def queue(*specs):
    return [Message(f"m{n}", "s", f"text {n}", status, n, now) for n, (status, now) in enumerate(specs)]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.sampled_from(get_args(State)),
    st.lists(st.tuples(st.sampled_from([*WAITING, *["queued"] * 4]), st.booleans()), max_size=4),
    st.sampled_from([None, "Paused"]),
    st.booleans(),
    st.booleans(),
)
def test_a_message_goes_only_when_it_is_safe(state, specs, paused, turn_expected, can_hurry):
    messages = queue(*specs)
    now = session(state, paused=paused, capabilities=["send", *["send_now"] * can_hurry])
    step = next_step(now, messages, turn_expected=turn_expected, now=0)
    queued = [message for message in messages if message.status == "queued"]
    if isinstance(step, Message):
        assert not paused and not any(m.status in ("unconfirmed", "sending") for m in messages)
        assert step == next((message for message in queued if message.now), queued[0])
        if state == "idle":
            assert not turn_expected and not any(m.status in IN_FLIGHT for m in messages)
        else:
            assert state == "working" and step.now and can_hurry
    elif step is None and queued:  # a message never waits unexplained, unless another is on its way
        assert turn_expected or any(m.status in IN_FLIGHT for m in messages)


@pytest.mark.parametrize(("state", "stalled"), [("working", False), ("blocked", False), ("unknown", True)])
def test_only_a_wait_that_will_not_end_by_itself_is_stalled(state, stalled):
    step = next_step(session(state), queue(("queued", False)), turn_expected=False, now=0)
    assert isinstance(step, Hold) and step.stalled == stalled


def test_a_receipt_survives_rewritten_white_space_and_takes_the_earliest_twin():
    first, second = (
        Message(name, "s", "a\tb\r\nc\u200b ", "accepted", sent_at=at) for name, at in (("1", 10), ("2", 11))
    )
    assert match_receipt([second, first], "a    b\nc", 12, IN_FLIGHT) == first
    assert match_receipt([second, first], "a b d", 12, IN_FLIGHT) is None


def test_an_older_record_of_the_same_text_is_no_receipt():
    assert match_receipt([Message("1", "s", "yes", "sending", sent_at=100)], "yes", 50, IN_FLIGHT) is None
