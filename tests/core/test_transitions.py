"""How a session changes with its turns."""

from roost.model.session import Failure, Session
from roost.model.transitions import finish_turn


def test_a_turn_that_was_never_seen_working_still_clears_the_last_failure():
    session = Session("s", "demo", "m", "/", state="idle")
    finish_turn(session, Failure("Overloaded", "other"), 10)
    assert (session.failure.text, session.completed_at) == ("Overloaded", None)
    finish_turn(session, "completed", 20)
    assert (session.failure, session.completed_at) == (None, 20)
