"""What holds over either link. The tests share two daemons, and each leaves the link up."""

import io
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import psutil
import pytest
from PIL import Image

from roost.client import history, machines
from roost.client.following import send_and_wait
from roost.client.transport import route
from roost.model.approval import Answer
from roost.model.changes import Changes
from roost.model.errors import Conflict, Forbidden, NotFound, Unavailable
from roost.model.history import Filter
from roost.model.message import Attachment
from roost.model.requests import Folders, Fork, Launch, MessageEdit, NewMessage, NewSession
from roost.model.runtime import HostedRuntime
from tests.machines.pair import linked
from tests.rig.waiting import PATIENCE, until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["ssh", "nats"])
def pair(request, tmp_path_factory):
    with linked(request.param, tmp_path_factory.mktemp(request.param)) as pair:
        yield pair


@pytest.fixture
def demo(pair):
    session = pair.new()
    yield session
    pair.mend()
    pair.near.client.stop(session)
    pair.assert_replica_equals_source()


def found(roost, text):
    return [hit.session for page in history.search(roost.client, text, Filter()) for hit in page.hits]


def start_streaming(pair, session, gate):
    """Returns once the near daemon's followers see text that is still being generated."""
    with pair.near.client.socket("events") as socket:
        pair.near.client.send(session, f"hold {gate}")
        while (event := json.loads(socket.recv(PATIENCE)))["type"] != "tail" or event["session"] != session:
            pass
    pair.near.wait(session, "working")


def assert_arrived_once(pair, session, *texts):
    pair.near.wait(session, lambda now: now.state == "idle" and not now.sending and not now.queue_length)
    pair.assert_replica_equals_source()
    assert pair.far.texts(session, "user") == list(texts)


def test_a_real_agent_is_approved_from_the_other_daemon(pair):
    near, session = pair.near, pair.new("claude")
    near.cli("send", session, "@@sh touch approved ;; @@say Done.")
    assert "touch approved" in near.approval(session).text
    assert (session, "approval") in [(entry.session, entry.reason) for entry in near.client.inbox()]
    assert not (pair.far.work / "approved").exists()
    near.cli("approve", session)
    near.until(session, lambda: "Done." in near.texts(session, "assistant"))
    assert (pair.far.work / "approved").exists()
    assert not near.model.requests
    near.client.stop(session)
    pair.assert_replica_equals_source()


def test_commands_files_images_and_ways_back_work_on_a_far_session(pair, demo):
    near, client = pair.near, pair.near.client
    (command := pair.far.work / ".demo/commands/errand.md").parent.mkdir(parents=True, exist_ok=True)
    command.write_text("---\ndescription: A far errand\n---\nsay Fetched.")
    (pair.far.work / "zebra.txt").touch()
    assert ("errand", "A far errand") in [(each.name, each.description) for each in client.commands(demo)]
    assert client.call(list[str], "GET", route("sessions", demo, "files"), q="zebra") == ["zebra.txt"]

    Image.new("RGB", (64, 48)).save(path := near.folder / "picture.png")
    client.send(demo, "/errand")
    near.cli("send", demo, "say Seen.", "--attach", str(path))
    assert_arrived_once(pair, demo, "/errand", "say Seen.")
    assert "given an image" in near.texts(demo, "notice")[0]
    second = near.items(demo, "user")[1]
    image = route("sessions", demo, "attachments", "image")
    thumbnail = client.request(
        "GET", f"{image}?{urlencode({'path': second.attachments[0].path, 'side': 32})}"
    )
    assert Image.open(io.BytesIO(thumbnail)).size == (32, 24)

    fork = client.fork(demo, Fork(at=second.id)).id
    assert_arrived_once(pair, fork, "/errand")
    assert near.texts(fork, "assistant") == ["Fetched."]
    client.stop(fork)

    client.send(demo, NewMessage("say Again.", instead_of=second.id))
    assert_arrived_once(pair, demo, "/errand", "say Seen.", "say Again.")
    assert [item.undone for item in near.items(demo, "user")] == [False, True, False]


def test_the_command_line_drives_a_far_session(pair):
    near = pair.near
    session = near.cli("new", "demo", "--machine", "box", "--name", "errand")
    assert pair.far.client.session(session).cwd == str(pair.far.user_home)
    assert near.cli("send", "errand", "say 안녕 from afar", "--wait") == "안녕 from afar"
    assert "box" in next(line for line in near.cli("ls", "--machine", "box").split("\n") if session in line)
    assert found(near, "from afar") == [session] * 2
    listed = json.loads(near.cli("machine", "--json"))[1]
    assert (listed["name"], listed["link"], listed["state"]) == ("box", pair.link, "online")
    assert listed["latency"] > 0 and listed["lag"] is not None and listed["version"]
    near.client.stop(session)
    near.client.delete(session)
    assert not found(near, "from afar")
    pair.assert_replica_equals_source()


def test_a_terminal_carries_bytes_both_ways(pair):
    script = "stty raw -echo; printf ready; head -c 750000 | cksum; seq 110000; echo end; exec cat"
    request = {"provider": "shell", "cwd": "~", "args": ["sh", "-c", script], "attach": True}
    session = json.loads(pair.near.client.request("POST", "machines/box/sessions", request))["id"]
    typed, shown = "가나다 ".encode() * 15000, b""
    with pair.near.client.socket(route("sessions", session, "terminal"), from_start=True) as socket:
        while b"end" not in shown[-20:]:
            frame = socket.recv(PATIENCE)
            shown += frame if isinstance(frame, bytes) else b""
            if shown.endswith(b"ready") and isinstance(frame, bytes):
                for _ in range(5):
                    socket.send(typed)
        socket.send('{"type": "resize", "cols": 77, "rows": 21}')
        socket.send('{"type": "claim"}')
        while '"cols":77' not in str(socket.recv(PATIENCE)):
            pass
        pair.near.client.stop(session)
        assert [frame for frame in socket if isinstance(frame, str)][-1] == '{"type":"exit"}'
    checksum = subprocess.run("cksum", input=typed * 5, capture_output=True).stdout.strip()
    assert shown.startswith(b"ready" + checksum)
    assert shown.split()[2:-1] == [b"%d" % number for number in range(1, 110001)]
    with pytest.raises(Conflict, match="no terminal"):
        pair.near.client.socket(route("sessions", session, "terminal"))


def test_the_machines_tools_and_a_sessions_files_are_its_own(pair, demo):
    client, work = pair.near.client, pair.far.work
    subprocess.run(["git", "init", "-q"], cwd=work, env=pair.far.env, check=True)
    (work / "new.txt").write_text("far text\n")
    assert "new.txt" in [f.path for f in client.call(Changes, "GET", f"sessions/{demo}/changes").files]
    assert client.call(Folders, "GET", "machines/box/folders").path == str(pair.far.user_home)
    assert demo in [r.session for r in client.call(list[HostedRuntime], "GET", "machines/box/runtimes")]
    assert b'"demo"' in client.request("GET", "machines/box/providers")
    content = os.urandom(3_000_000)
    attachment = client.call(Attachment, "POST", f"sessions/{demo}/attachments", content, name="a b.bin")
    assert attachment.path.startswith(str(pair.far.home.path))
    with open(attachment.path, "rb") as file:
        assert file.read() == content
    with pytest.raises(Conflict, match="no window"):
        client.socket(f"sessions/{demo}/view")
    for path in ("devices", "workspace", "sessions", "machines", "search", "inbox"):
        with pytest.raises(Forbidden):
            client.request("GET", f"machines/box/{path}")
    with pytest.raises(NotFound):
        client.request("GET", "machines/box/folders/../devices")


def test_this_machines_environment_and_marks_stay_here(pair, demo):
    client = pair.near.client
    client.request("PATCH", f"sessions/{demo}/marks", {"draft": "private"})
    assert json.loads(pair.far.client.request("PATCH", f"sessions/{demo}/marks", {}))["draft"] == ""
    pair.near.ask(demo, "say before")
    client.stop(demo)
    client.resume(demo, Launch(pair.near.env | {"NEAR_KEY": "secret"}))
    environment = psutil.Process(pair.near.wait(demo, "idle").pid).environ()
    assert environment["HOME"] == str(pair.far.user_home) and "NEAR_KEY" not in environment


def test_a_presets_secret_reaches_the_far_agent_and_no_replica(pair):
    client, args = (
        pair.near.client,
        ["sh", "-c", 'printf %s "$2" > key; exec cat', "sh", "--api-key", "DUMMY123"],
    )
    change = {"presets": [{"name": "keyed", "provider": "shell", "cwd": "~", "args": args}]}
    (preset,) = json.loads(client.request("PATCH", "workspace", change))["presets"]
    request = NewSession(provider="shell", cwd=str(pair.far.work), args=preset["args"])
    session = machines.start(client, "box", request)
    until(lambda: (key := pair.far.work / "key").exists() and key.read_text() == "DUMMY123")
    assert "DUMMY123" not in f"{preset} {client.session(session.id)}"
    client.stop(session.id)
    pair.assert_replica_equals_source()


def test_the_link_is_cut_mid_stream(pair, demo, tmp_path):
    near, client = pair.near, pair.near.client
    near.ask(demo, "say an earlier needle")
    start_streaming(pair, demo, gate := tmp_path / "gate")
    pair.cut()
    assert client.session(demo).state == "disconnected"
    assert demo in found(near, "earlier needle") and "an earlier needle" in near.texts(demo, "assistant")

    first = client.send(demo, NewMessage("say one", id="one"))
    assert first.held and client.send(demo, NewMessage("say one", id="one")) == first
    dropped, second, third = (client.send(demo, f"say {word}") for word in ("never", "tow", "three"))
    client.cancel(demo, dropped.id)
    client.edit_message(demo, second.id, MessageEdit(text="say two"))
    client.edit_message(demo, third.id, MessageEdit(index=1))
    waiting = client.session(demo)
    assert (waiting.queue_length, waiting.hold.text) == (3, "Waiting for box to come back")
    with pytest.raises(Conflict, match="3 message"):
        machines.remove(client, "box")

    gate.touch()
    pair.far.wait(demo, "idle")
    pair.mend()
    assert_arrived_once(
        pair, demo, "say an earlier needle", f"hold {gate}", "say one", "say three", "say two"
    )


def test_a_message_waits_for_its_edit_and_can_be_withdrawn_on_either_machine(pair, demo, tmp_path):
    client, gate = pair.near.client, tmp_path / "gate"

    def withdraw(message):
        client.request("POST", f"sessions/{demo}/messages/{message}/withdraw")

    pair.cut()
    pair.wait("connecting", "offline")
    for name in ("here", "withdrawn"):
        client.send(demo, NewMessage("say old", id=name))
    client.edit_message(demo, "here", MessageEdit(editing=True))
    withdraw("withdrawn")
    pair.mend()
    withdraw("unseen")
    assert [(message.id, message.held) for message in client.queue(demo)] == [("here", True)]
    client.edit_message(demo, "here", MessageEdit(text=f"hold {gate}"))
    pair.far.wait(demo, "working")

    for name in ("withdrawn", "unseen"):
        assert client.send(demo, NewMessage("say late", id=name)).status == "cancelled"
    with pytest.raises(Conflict, match="cannot be taken back"):
        withdraw("here")
    client.send(demo, NewMessage("say old", id="there"))
    client.edit_message(demo, "there", MessageEdit(editing=True))
    gate.touch()
    pair.near.wait(demo, lambda now: now.hold and "edited" in now.hold.text)
    client.edit_message(demo, "there", MessageEdit(text="say new"))
    assert_arrived_once(pair, demo, f"hold {gate}", "say new")


def test_a_call_is_unknown_while_its_machine_is_out_of_reach(pair, tmp_path):
    near, session, gate = pair.near, pair.new("claude"), tmp_path / "gate"

    def statuses():
        return [item.tool.status for item in near.client.items(session) if item.tool]

    near.cli("send", session, f"@@sh until [ -e {gate} ]; do sleep 0.1; done; touch waited ;; @@say Done.")
    near.approval(session)
    near.cli("approve", session)
    near.until(session, lambda: statuses() == ["running"])
    pair.cut()
    assert statuses() == ["unknown"]
    pair.mend()
    assert statuses() == ["running"]
    pair.cut()
    gate.touch()
    pair.far.wait(session, "idle")
    pair.mend()
    until(lambda: statuses() == ["completed"])
    near.client.stop(session)
    pair.assert_replica_equals_source()


def test_a_message_that_the_machine_refuses_holds_up_no_other(pair, demo):
    client, missing = pair.near.client, Attachment("a", "/not/uploaded", 1)
    pair.cut()
    with ThreadPoolExecutor() as threads:
        request = NewMessage("say with a file", "refused", attachments=[missing])
        waiting = threads.submit(send_and_wait, client, demo, request, PATIENCE)
        until(lambda: client.queue(demo))
        client.send(demo, "say next")
        pair.mend()
        with pytest.raises(Conflict, match=r"was refused: \w.*--retry refused"):
            waiting.result()
    pair.near.until(demo, lambda: pair.near.texts(demo, "assistant") == ["next"])
    pair.near.cli("wait", demo, "--state", "idle", "--timeout", str(PATIENCE))
    assert pair.near.cli("send", demo, "say later", "--wait") == "later"
    (left,) = client.queue(demo)
    assert (left.id, left.status) == ("refused", "failed") and left.problem in pair.near.cli("queue", demo)
    (entry,) = (entry for entry in client.inbox() if (entry.session, entry.reason) == (demo, "stalled_queue"))
    assert left.problem[:30] in entry.text
    assert client.retry(demo, "refused").status == "queued"
    until(lambda: client.queue(demo)[0].status == "failed")
    client.cancel(demo, "refused")
    assert_arrived_once(pair, demo, "say next", "say later")


def test_an_approval_is_never_kept_for_later(pair, demo):
    pair.near.client.send(demo, "approve")
    approval = pair.near.approval(demo)
    pair.cut()
    assert not pair.near.client.session(demo).approvals
    with pytest.raises(Unavailable, match="box is out of reach"):
        pair.near.client.answer(demo, approval.id, Answer("allow"))
    pair.mend()
    assert pair.near.approval(demo) == pair.far.approval(demo) == approval
    pair.near.answer(demo, "deny")
    pair.near.until(demo, lambda: "You denied it." in pair.near.texts(demo, "assistant"))


def test_a_message_whose_answer_is_lost_arrives_once(pair, demo):
    pair.cable.stall("back")
    with ThreadPoolExecutor() as threads:
        sending = threads.submit(pair.near.client.send, demo, "say once")
        pair.far.until(demo, lambda: pair.far.texts(demo, "assistant"))
        pair.cut()
        message = sending.result()
    assert message.held
    with pytest.raises(Conflict, match="may already have"):
        pair.near.client.cancel(demo, message.id)
    pair.mend()
    pair.near.client.send(demo, "say next")
    assert_arrived_once(pair, demo, "say once", "say next")


def test_the_far_daemon_is_killed(pair, demo, tmp_path):
    start_streaming(pair, demo, gate := tmp_path / "gate")
    pair.near.client.send(demo, "say queued there")
    pair.far.kill()
    pair.near.client.send(demo, "say sent meanwhile")
    gate.touch()
    pair.bring_far_back()
    assert_arrived_once(pair, demo, f"hold {gate}", "say queued there", "say sent meanwhile")


def test_the_near_daemon_is_killed(pair, demo, tmp_path):
    start_streaming(pair, demo, gate := tmp_path / "gate")
    pair.cut()
    pair.near.client.send(demo, "say kept on disk")
    pair.near.kill()
    gate.touch()
    pair.far.ask(demo, "long 300")
    assert pair.near.start().client.session(demo).state == "disconnected"
    pair.mend()
    assert_arrived_once(pair, demo, f"hold {gate}", "long 300", "say kept on disk")


def test_the_server_is_killed(pair, demo, tmp_path):
    start_streaming(pair, demo, gate := tmp_path / "gate")
    pair.server.kill()
    if pair.link == "ssh":  # its sessions outlive it
        pair.cut()
        pair.cable.mend()
    pair.near.client.send(demo, "say sent meanwhile")
    gate.touch()
    pair.far.wait(demo, "idle")
    pair.server.start()
    assert_arrived_once(pair, demo, f"hold {gate}", "say sent meanwhile")


def test_a_message_outlives_a_session_that_was_deleted_meanwhile(pair):
    client, session = pair.near.client, pair.new()
    pair.cut()
    message = client.send(session, "say too late")
    pair.far.client.stop(session)
    pair.far.client.delete(session)
    pair.mend()
    until(lambda: [(m.text, m.status) for m in client.queue(session)] == [("say too late", "failed")])
    assert (session, "stalled_queue") in [(entry.session, entry.reason) for entry in client.inbox()]
    client.cancel(session, message.id)
    pair.assert_replica_equals_source()


def test_a_machine_is_renamed_removed_and_added_again(pair, demo):
    near = pair.near
    near.ask(demo, "say " + "a long answer " * 5000)
    assert "shed" in near.cli("machine", "rename", "box", "shed")
    assert "shed" not in near.cli("machine", "remove", "shed")
    assert not near.client.sessions(history=True) and not found(near, "long answer")
    assert pair.far.client.session(demo).state == "idle"
    if pair.link == "ssh":
        near.cli("machine", "add", "far", "--name", "box")
    else:
        near.cli("machine", "join", pair.server.url(port=pair.cable.port), "--name", "desk")
    pair.wait("online")
    pair.assert_replica_equals_source()
    assert demo in found(near, "long answer")
