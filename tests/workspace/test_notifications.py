"""Notifications leave in the order of their events, so the next to arrive proves that none came between."""

import json
import time
from base64 import b64encode
from dataclasses import replace

import jwt
import pytest

from roost.model import notification as rules
from roost.model.approval import Approval
from roost.model.attention import Attention
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.requests import MarksEdit, WorkspaceEdit
from roost.model.session import Session
from roost.model.workspace import Settings
from tests.rig.waiting import PATIENCE, until
from tests.workspace.device import Device
from tests.workspace.receiver import Receiver, Subscriber, public_key


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def set_webhook(roost, url, **settings):
    roost.client.request("PATCH", "workspace", WorkspaceEdit(settings=Settings(webhook_url=url, **settings)))


def mark(roost, session, **marks):
    roost.client.request("PATCH", f"sessions/{session}/marks", MarksEdit(**marks))


def assert_nothing_more(roost, receiver, witness):
    roost.ask(witness, "say witness")
    assert receiver.next().body == b"witness"
    assert receiver.posts.empty()


def test_each_event_is_told_once_also_across_a_restart_and_marking_it_unread(roost, receiver):
    set_webhook(roost, f"{receiver.url}/topic")
    asking, done, witness = (roost.new("demo", name=name) for name in ("로그인 고치기", "Docs", "witness"))
    roost.client.send(asking, "approve npm run 배포")
    posted = receiver.next()
    assert (posted.title, posted.body.decode()) == ("Needs you: 로그인 고치기", "Bash: npm run 배포")
    assert posted.headers["Title"].isascii()
    assert posted.headers["Click"] == f"{roost.url}/s/{asking}"
    assert (posted.path, posted.headers["Priority"], posted.headers["Tags"]) == ("/topic", "high", "approval")
    for _ in range(2):  # the same words, but two events
        roost.ask(done, "say All done")
        posted = receiver.next()
        assert (posted.headers["Title"], posted.body) == ("Done: Docs", b"All done")

    mark(roost, done, read=True)
    mark(roost, done, read=False)
    assert_nothing_more(roost, receiver, witness)
    roost.kill()
    roost.start()
    assert len(roost.client.inbox()) == 3
    assert_nothing_more(roost, receiver, witness)


def test_what_happened_while_the_daemon_was_down_is_told(roost, receiver, tmp_path):
    set_webhook(roost, receiver.url, long_running_minutes=0.001)
    session, witness = roost.new("demo", name="Slow"), roost.new("demo")
    roost.client.send(session, f"hold {tmp_path}/go")
    assert receiver.next().title == "Running long: Slow"
    set_webhook(roost, receiver.url, long_running_minutes=0.002)  # the same turn, so no news
    roost.client.send(witness, "approve")
    assert receiver.next().headers["Tags"] == "approval"
    roost.kill()
    (tmp_path / "go").touch()
    roost.start()
    assert receiver.next().title == "Done: Slow"


def test_a_session_that_is_looked_at_or_muted_raises_none_then_or_later(roost, receiver):
    set_webhook(roost, receiver.url)
    watched, muted, witness = (roost.new("demo", name=name) for name in ("watched", "muted", "witness"))
    mark(roost, muted, muted=True)
    with roost.client.socket("events") as page:
        page.send(json.dumps({"type": "viewing", "sessions": [watched]}))
        for session in (watched, muted):
            roost.client.send(session, "approve")
            roost.approval(session)
            page.send(json.dumps({"type": "viewing", "sessions": [watched]}))  # as after each inbox event
        assert_nothing_more(roost, receiver, witness)
        while (event := json.loads(page.recv(PATIENCE)))["type"] != "notification":
            pass
        assert event["notification"]["session"] == witness
    mark(roost, muted, muted=False)
    assert_nothing_more(roost, receiver, witness)
    roost.answer(watched, "allow")
    assert receiver.next().title == "Done: watched"


def test_a_page_that_has_fallen_silent_holds_back_no_notification(roost, receiver):
    set_webhook(roost, receiver.url)
    session = roost.new("demo", name="watched")
    with roost.client.socket("events") as page:
        page.send(json.dumps({"type": "viewing", "sessions": [session]}))
        roost.client.send(session, "approve")
        assert receiver.next().title == "Needs you: watched"


def test_a_hidden_tab_is_shown_again_when_its_session_is_resumed(roost):
    session = roost.new("demo")
    roost.ask(session, "say hello")
    mark(roost, session, hidden=True)
    roost.client.stop(session)
    roost.cli("resume", session)
    roost.wait(session, "idle")
    with roost.client.socket("events") as page:
        assert [marks["hidden"] for marks in json.loads(page.recv(PATIENCE))["marks"]] == [False]


def test_one_cause_is_one_notification(roost, receiver):
    set_webhook(roost, receiver.url)
    first, second, witness = (roost.new("demo") for _ in range(3))
    roost.ask(first, "limit")
    assert receiver.next().headers["Tags"] == "error"
    roost.ask(second, "limit")
    assert_nothing_more(roost, receiver, witness)

    for session in (first, second):
        mark(roost, session, read=True)
    roost.client.send(first, "approve")
    assert receiver.next().headers["Tags"] == "approval"
    for text in ("limit", "say never"):
        roost.client.send(first, text)
    roost.answer(first, "allow")
    assert receiver.next().headers["Tags"] == "error", "a later limit is news again"
    assert [entry.reason for entry in roost.client.inbox() if entry.session == first] == ["error"]
    assert_nothing_more(roost, receiver, witness)


def test_being_blocked_and_the_approval_that_explains_it_are_one_event_in_either_order():
    session = Session("s", "demo", "m", "/", state="blocked", state_since=5.0)
    dialog = Attention("s", "approval", 5.0)
    first, second = (replace(dialog, approval=name, since=6.0) for name in "ab")
    for order in ([dialog, first, second], [first, dialog, second]):
        known = []
        assert [rules.note(entry, session, known) for entry in order] == [True, False, True]
        assert not any(rules.note(entry, session, known) for entry in order)


def test_the_longest_notification_fits_a_push_message():
    approval = Approval("a" * 200, "tool", "😀" * 5000, [], text="😀" * 5000)
    session = Session("s", "demo", "m", "/", name="😀" * 200, approvals=[approval])
    made = rules.notification(Attention("s", "approval", 1.0, approval=approval.id), session)
    assert len(json.dumps(vars(made), ensure_ascii=False).encode()) < 3900


def test_a_slow_or_failing_webhook_delays_nothing_and_says_what_is_wrong(roost, receiver):
    def send_test():
        roost.client.request("POST", "notifications/webhook/test")

    def problem():
        return json.loads(roost.client.request("GET", "notifications"))["webhook_problem"]

    with pytest.raises(Conflict, match="No webhook is set"):
        send_test()
    set_webhook(roost, "http://127.0.0.1:port/secret")
    with pytest.raises(Unavailable, match="cannot be posted to"):
        send_test()
    set_webhook(roost, f"{receiver.url.replace('//', '//me:secret@')}/알림")
    receiver.statuses = [403]
    with pytest.raises(Unavailable, match="answered with status 403"):
        send_test()
    assert "403" in problem()
    posted = receiver.next()
    assert posted.path == "/%EC%95%8C%EB%A6%BC"
    assert posted.headers["Authorization"] == f"Basic {b64encode(b'me:secret').decode()}"

    name = "=?UTF-8?B?b3RoZXI=?= Priority: max"
    session = roost.new("demo", name=name)
    receiver.statuses = [503]
    roost.ask(session, "say retried")
    assert [receiver.next().title for _ in range(2)] == [f"Done: {name}"] * 2
    until(lambda: problem() is None)

    receiver.answering.clear()
    for text in ("one", "two"):
        roost.ask(session, f"say {text}")
        assert receiver.next().body == text.encode()
    roost.cli("shutdown")
    assert "secret" not in roost.home.log.read_text()


def test_push_is_signed_and_encrypted_for_each_device_until_it_is_revoked_or_gone(roost, receiver):
    def pushed(count):
        posts = [receiver.next() for _ in range(count)]
        return {post.path: post for post in posts}

    names = ("/kept", "/revoked", "/gone")
    devices = {name: Device(roost).sign_in(roost.token) for name in names}
    browsers = {name: Subscriber(receiver.url + name) for name in names}
    key = devices["/kept"].get("notifications/push/key").json()["key"]
    assert (roost.home.path / "push-key.pem").stat().st_mode & 0o777 == 0o600
    earlier_sign_in = Device(roost).sign_in(roost.token)
    earlier_sign_in.post("notifications/push", json=browsers["/kept"].subscription)
    for name in names:
        assert devices[name].post("notifications/push", json=browsers[name].subscription).status_code == 204
    broken = browsers["/kept"].subscription | {"keys": {"p256dh": "AAAA", "auth": "AAAA"}}
    assert devices["/kept"].post("notifications/push", json=broken).status_code == 400
    with pytest.raises(Invalid, match="signed-in browser"):
        roost.client.request("POST", "notifications/push", browsers["/kept"].subscription)

    roost.kill()
    roost.start()
    session = roost.new("demo", name="배포")
    roost.client.send(session, "approve make 배포")
    for name, post in (posts := pushed(3)).items():
        payload = browsers[name].decrypt(post.body)
        assert (payload["title"], payload["text"]) == ("Needs you: 배포", "Bash: make 배포")
        assert payload["session"] == session
        assert (post.headers["Content-Encoding"], post.headers["Urgency"]) == ("aes128gcm", "high")
        assert int(post.headers["TTL"]) > 0
        token, named_key = post.headers["Authorization"].removeprefix("vapid t=").split(", k=")
        claims = jwt.decode(token, public_key(key), ["ES256"], options={"verify_aud": False})
        assert named_key == key and time.time() < claims["exp"] < time.time() + 86400
        assert receiver.url.startswith(claims["aud"])
    assert posts.keys() == set(names)

    roost.cli("devices", "--revoke", devices["/revoked"].id)
    receiver.statuses = [410]
    assert "ended this subscription" in devices["/gone"].post("notifications/push/test").json()["error"]
    assert pushed(1).keys() == {"/gone"} and not devices["/gone"].get("notifications").json()["push"]
    roost.answer(session, "allow")
    assert pushed(1).keys() == {"/kept"}
    roost.ask(session, "say last")
    assert browsers["/kept"].decrypt(receiver.next().body)["text"] == "last"
    assert receiver.posts.empty()
