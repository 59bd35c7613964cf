"""Input past a limit is refused by a daemon that may use little memory and processor time for it."""

import http.client
import json
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from roost.client.transport import route
from roost.model import limits
from roost.model.errors import Invalid, TooLarge, TooMany
from roost.model.requests import MarksEdit, NewMessage, SessionEdit
from roost.system import daemon
from tests.rig.waiting import PATIENCE

SPARE_BYTES = 64 * 2**20
SPARE_SECONDS = 10


@pytest.fixture(scope="module")
def session(shared_roost):
    session = shared_roost.new("demo")
    shared_roost.client.send(session, f"hold {shared_roost.folder / 'never'}")
    shared_roost.wait(session, lambda now: now.state == "working" and not now.queue_length)
    return session


@pytest.fixture
def roost(shared_roost, session):
    """Past either cap the system ends the daemon, or its allocations fail."""
    process = psutil.Process(daemon.running(shared_roost.home).pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_BYTES, psutil.RLIM_INFINITY))
    process.rlimit(
        psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + SPARE_SECONDS, psutil.RLIM_INFINITY)
    )
    yield shared_roost
    assert shared_roost.client.session(session).state == "working"


def post(roost, path, headers, pieces=()):
    """The daemon answers without waiting for the rest of the body."""
    with closing(http.client.HTTPConnection(urlsplit(roost.url).netloc, timeout=PATIENCE)) as connection:
        with suppress(ConnectionError):
            headers = roost.client.headers | {"Content-Type": "application/json"} | headers
            connection.request("POST", f"/api/v1/{path}", iter(pieces), headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())["error"]


def test_a_message_at_the_limit_is_taken_and_one_byte_more_is_not(roost, session):
    text = "한" * (limits.MESSAGE_BYTES // 3) + "x" * (limits.MESSAGE_BYTES % 3)
    with pytest.raises(TooLarge, match="256 KiB"):
        roost.client.send(session, text + "x")
    assert roost.client.cancel(session, roost.client.send(session, text).id).text == text


def test_names_ids_and_drafts_are_bounded(roost, session):
    with pytest.raises(Invalid, match="200 characters"):
        roost.client.edit(session, SessionEdit(name="n" * 2**20))
    with pytest.raises(Invalid, match="200 characters"):
        roost.client.send(session, NewMessage("text", id="i" * 2**20))
    with pytest.raises(TooLarge):
        roost.client.request("PATCH", route("sessions", session, "marks"), MarksEdit(draft="d" * (2**20 + 1)))


@pytest.mark.parametrize(("path", "limit"), [("messages", "2 MiB"), ("attachments?name=a", "25 MiB")])
def test_a_huge_body_is_refused_whether_or_not_it_says_its_size(roost, session, path, limit):
    path = f"sessions/{session}/{path}"
    for status, error in (
        post(roost, path, {"Content-Length": str(10**12)}),
        post(roost, path, {}, [b" " * 2**20] * 200),
    ):
        assert status == 413 and limit in error
    assert not [file for file in (roost.home.path / "attachments").rglob("*") if file.is_file()]


@pytest.mark.parametrize("depth", [limits.NESTING, 900, 500_000])
def test_deep_nesting_is_refused(roost, session, depth):
    body = b'{"text": "x", "extra": ' + b"[" * depth + b"]" * depth + b"}"
    status, error = post(roost, f"sessions/{session}/messages", {}, [body])
    assert status in (400, 422) and "nest" in error
    with roost.client.socket("events") as socket:
        socket.send(body.decode())
        socket.send("ping")
        for _ in range(2):  # one after the opening, and one in answer
            while json.loads(socket.recv(PATIENCE))["type"] != "caught_up":
                pass


@pytest.mark.parametrize("path", ["events", "sessions/{}/terminal"])
def test_an_oversized_frame_closes_its_socket_with_the_reason(roost, session, path):
    with roost.client.socket(path.format(session)) as socket, pytest.raises(ConnectionClosed) as closed:
        socket.send(b"x" * (limits.FRAME_BYTES + 1))
        while True:
            socket.recv(PATIENCE)
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009
    assert "xxx" not in roost.client.screen(session)


def test_a_full_queue_refuses_and_keeps_what_it_has(roost, session):
    sent = [roost.client.send(session, f"say {number}").id for number in range(limits.QUEUE_LENGTH)]
    with pytest.raises(TooMany, match="already waiting"):
        roost.client.send(session, "one more")
    assert [message.id for message in roost.client.queue(session)] == sent
