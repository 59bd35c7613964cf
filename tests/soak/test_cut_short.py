"""An instant of a hand-over that the soak's kills hit only by chance."""

import time
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from roost.store import database
from roost.store.sessions import MessageTable

pytestmark = pytest.mark.slow


def test_a_message_that_was_typed_and_never_submitted_arrives_once_by_itself(roost):
    session, text = roost.new("claude"), "left in the box"
    roost.type(session, text)
    roost.wait_for_screen(session, text)
    message = roost.client.send(session, text)
    roost.wait(session, lambda now: now.hold and "draft" in now.hold.text)
    roost.kill()
    with closing(database.connect(roost.home.database)) as db:  # as if that draft were Roost's own paste
        MessageTable(db).put(replace(message, status="sending", sent_at=time.time()))
    (holder := psutil.Process(roost.holder_pid(session))).suspend()  # so it is not seen idle throughout
    roost.start().wait(session, "disconnected")
    holder.resume()
    roost.rest(session)
    assert roost.texts(session, "user") == [text] and roost.model.conversation().count(text) == 1
