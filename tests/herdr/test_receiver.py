import itertools
import json
import random
from dataclasses import asdict
from pathlib import Path

import pytest

from roost.herdr.metadata import Metadata
from roost.herdr.receiver import PaneState, Receiver

STATE, SESSION = "pane.report_agent", "pane.report_agent_session"
RELEASE, METADATA = "pane.release_agent", "pane.report_metadata"
RECORDED = Path(__file__).with_name("reports-from-pi.jsonl").read_bytes().splitlines(keepends=True)


def line(method, **params):
    params = {"pane_id": "w1:p1", "source": "custom:x", "agent": "x"} | params
    return json.dumps({"id": "7", "method": method, "params": params}).encode() + b"\n"


def send(receiver, method, now=0, **params):
    reply = json.loads(receiver.handle(line(method, **params), now))
    return reply["error"]["code"] if "error" in reply else reply["result"]["type"]


def stored(pane):
    return PaneState(**json.loads(json.dumps(asdict(pane), sort_keys=True, ensure_ascii=False).encode()))


@pytest.fixture
def receiver():
    return Receiver("w1:p1")


def test_state_and_identity_count_from_any_source(receiver):
    for source, agent in [("herdr:claude", "claude"), ("herdr:pi", "pi"), ("herdr:selesai", "selesai")]:
        report = line(
            STATE, source=source, agent=agent, state="blocked", message="Allow?", agent_session_id=agent
        )
        assert json.loads(receiver.handle(report, 0)) == {"id": "7", "result": {"type": "ok"}}
        pane = receiver.pane
        assert (pane.state, pane.message, pane.agent, pane.session_id) == ("blocked", "Allow?", agent, agent)


@pytest.mark.parametrize("seq", [5, 4, None])
def test_a_stale_report_is_answered_ok_and_ignored(receiver, seq):
    send(receiver, STATE, state="working", seq=5)
    receiver = Receiver("w1:p1", before := stored(receiver.pane))
    assert send(receiver, STATE, state="idle", seq=seq) == "ok"
    assert send(receiver, RELEASE, seq=seq) == "ok"
    assert receiver.pane == before
    send(receiver, STATE, source="other", state="idle", seq=seq)
    assert receiver.pane.state == "idle"


def test_only_the_holder_releases_and_the_mark_outlives_it(receiver):
    send(receiver, STATE, state="working", seq=1, agent_session_id="a")
    send(receiver, RELEASE, seq=9, source="other")
    send(receiver, RELEASE, seq=9, agent="other")
    assert receiver.pane.state == "working"
    send(receiver, RELEASE, seq=4)
    send(receiver, STATE, state="idle", seq=2)
    send(receiver, SESSION, agent_session_id="a", seq=3)
    assert (receiver.pane.state, receiver.pane.agent, receiver.pane.session_id) == (None, None, None)
    send(receiver, STATE, state="idle", seq=5)
    assert receiver.pane.state == "idle"


def test_session_and_state_reports_may_arrive_in_any_order():
    reports = [
        line(SESSION, seq=1, agent_session_id="old", session_start_source="startup"),
        line(STATE, seq=2, state="idle", agent_session_id="old"),
        line(STATE, seq=3, state="working"),
        line(SESSION, seq=4, agent_session_id="new", session_start_source="fork"),
    ]
    for order in itertools.permutations(reports):
        receiver = Receiver("w1:p1")
        for report in order:
            receiver.handle(report, 0)
        pane = receiver.pane
        assert (pane.state, pane.session_id, pane.session_start) == ("working", "new", "fork")


def test_half_an_identity_keeps_the_other_half_only_of_the_same_conversation(receiver):
    send(receiver, SESSION, agent_session_id="a", agent_session_path="/a", session_start_source="reload")
    assert (receiver.pane.state, receiver.pane.agent, receiver.pane.session_start) == (None, "x", None)
    send(receiver, STATE, state="idle", agent_session_path="/a")
    assert (receiver.pane.session_id, receiver.pane.session_path) == ("a", "/a")
    send(receiver, STATE, state="idle", agent_session_path="/b")
    assert (receiver.pane.session_id, receiver.pane.session_path) == (None, "/b")


@pytest.mark.parametrize(("id", "path"), [("é" * 257, "/" + "x" * 4096), ("a\n", "/a\x00"), ("", "relative")])
def test_a_bad_identity_is_dropped_and_the_state_kept(receiver, id, path):
    assert send(receiver, STATE, state="idle", agent_session_id=id, agent_session_path=path) == "ok"
    assert (receiver.pane.state, receiver.pane.session_id, receiver.pane.session_path) == ("idle", None, None)


REFUSED = [
    (b"nonsense\n", "invalid_request"),
    (b"[" * 100000 + b"\n", "invalid_request"),
    (b'{"id":"7","method":"ping"}\n', "invalid_request"),
    (b'{"id":7,"method":"ping","params":{}}\n', "invalid_request"),
    (line("pane.nothing"), "invalid_request"),
    (line(STATE), "invalid_request"),
    (line(STATE, state="done"), "invalid_request"),
    (line(STATE, state="idle", message="\ud800"), "invalid_request"),
    *((line(STATE, state="idle", seq=seq), "invalid_request") for seq in (-1, 2**64, 1.0, True, "1")),
    (line(STATE, state="idle", pane_id="w9:p9"), "pane_not_found"),
    (line(STATE, state="idle", agent=" "), "invalid_agent"),
    (line(METADATA, title="t", source="a b"), "invalid_metadata_source"),
    (line(METADATA, title="t", applies_to_source=""), "invalid_metadata_source"),
    (line(METADATA, tokens={"a b": "c"}), "invalid_metadata_token"),
    (line(METADATA, tokens={f"k{n}": "v" for n in range(17)}), "invalid_metadata_token"),
    (line(METADATA, title="t", ttl_ms=0), "invalid_metadata_ttl"),
    (line(METADATA, title="t", ttl_ms=86_400_001), "invalid_metadata_ttl"),
    (line(METADATA, state_labels={"asleep": "z"}), "invalid_state_label"),
    (line(METADATA, title="t", clear_title=True), "invalid_metadata_request"),
    (line(METADATA, title=" "), "invalid_metadata_request"),
]


@pytest.mark.parametrize(("request_line", "code"), REFUSED, ids=[code for _, code in REFUSED])
def test_a_bad_request_gets_herdrs_error_and_changes_nothing(receiver, request_line, code):
    reply = json.loads(receiver.handle(request_line, 0))
    assert (reply["id"], reply["error"]["code"]) == ("" if code == "invalid_request" else "7", code)
    assert receiver.pane == PaneState()


def test_a_blank_unfinished_undecodable_or_oversized_line_gets_no_reply(receiver):
    ping = line("ping")
    for bad in (b"", b" \r\n", ping[:-1], b"\xff\n", ping.rjust(2**20 + 2)):
        assert receiver.handle(bad, 0) is None
    assert json.loads(receiver.handle(ping.rjust(2**20 + 1), 0))["result"]["protocol"] == 20


def test_metadata_is_tidied_amended_replaced_and_counted_apart(receiver):
    send(receiver, STATE, state="idle", seq=100)
    send(receiver, METADATA, seq=1, title=" a\x1b" + "b" * 99, state_labels={"Blocked": "Allow?"})
    send(receiver, METADATA, seq=1, title="stale")
    assert receiver.pane.shown(0) == Metadata("a" + "b" * 79, None, {"blocked": "Allow?"})
    send(receiver, METADATA, seq=2, clear_title=True, display_agent="X")
    assert receiver.pane.shown(0) == Metadata(None, "X", {"blocked": "Allow?"})
    send(receiver, METADATA, title="only")
    assert receiver.pane.shown(0) == Metadata("only")
    send(receiver, RELEASE, seq=101)
    assert receiver.pane.shown(0) == Metadata()


def test_the_newest_metadata_shows_until_it_expires(receiver):
    send(receiver, METADATA, source="z", agent=None, title="lasting")
    send(receiver, METADATA, source="a", agent=None, title="brief", tokens={"k": "v"}, ttl_ms=500, now=10)
    assert stored(receiver.pane).shown(10.4) == Metadata("brief", tokens={"k": "v"})
    assert stored(receiver.pane).shown(10.5) == Metadata("lasting")


def test_what_a_pane_stores_is_bounded(receiver):
    for batch in "ab":
        assert send(receiver, METADATA, tokens={f"{batch}{n}": "v" for n in range(16)}) == "ok"
    assert send(receiver, METADATA, tokens={"c": "v"}) == "metadata_token_limit"
    assert send(receiver, METADATA, tokens={"c": "v", "a0": None}) == "ok"
    replies = [send(receiver, METADATA, source=f"s{n}", title="t", seq=1) for n in range(33)]
    assert replies == ["ok"] * 32 + ["metadata_sequence_source_limit"]
    replies = [
        send(receiver, STATE, source=f"s{n}", state="idle", message="m" * 9999, seq=1) for n in range(65)
    ]
    assert replies == ["ok"] * 64 + ["invalid_request"]
    assert send(receiver, STATE, source="s" * 257, state="idle") == "invalid_request"
    assert len(receiver.pane.message) == 4096


def test_reports_recorded_from_pi_give_its_states_and_sessions(receiver):
    after, starts, step = {}, [], "start"
    for recorded in RECORDED:
        request = json.loads(recorded)
        if "#" in request:
            step = request["#"]
            continue
        assert json.loads(receiver.handle(recorded, 0)) == {"id": request["id"], "result": {"type": "ok"}}
        pane = receiver.pane
        assert (pane.agent, pane.session_path) == ("pi", request["params"]["agent_session_path"])
        if request["method"] == STATE:
            after.setdefault(step, []).append(pane.message or pane.state)
        if (pane.session_path, pane.session_start) not in starts[-1:]:
            starts.append((pane.session_path, pane.session_start))
    assert after["typed turn"] == ["working", "idle"]
    assert after["approve from bridge, draft kept"] == ["working", "Allow bash?", "working", "idle"]
    assert after["/reload"] == after["resume"] == after["fork"] == ["idle"]
    assert [start for _, start in starts] == ["startup", "new", "new", "startup", "startup", "startup"]


@pytest.mark.parametrize("seed", range(4))
def test_fuzzed_lines_never_raise_and_leave_a_state_that_can_be_stored(receiver, seed):
    rng = random.Random(seed)
    junk = [None, True, -1, 2**64, 0.5, float("nan"), "", " ", "\ud800", "\x00", "é" * 600, [], {}, {"a": 1}]
    fitting = {
        "source": ["a", "b"],
        "agent": ["x", "y"],
        "pane_id": ["w1:p1"],
        "message": ["m"],
        "agent_session_id": ["1", "2"],
        "agent_session_path": ["/1", "/2"],
        "session_start_source": ["new"],
        "title": ["t"],
        "clear_title": [True],
        "state_labels": [{"idle": "i"}],
        "tokens": [{"k": "v"}, {"k": None}],
        "ttl_ms": [1, 9000],
    }
    changes = 0
    for step in range(1000):
        params = {"state": rng.choice(["idle", "working"]), "seq": step + rng.randrange(9)}
        for name in rng.sample(sorted(fitting), 4):
            params[name] = rng.choice(junk if rng.random() < 0.15 else fitting[name])
        request = bytearray(line(rng.choice([STATE, SESSION, RELEASE, METADATA]), **params))
        if rng.random() < 0.2:
            at = rng.randrange(len(request))
            request[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        before, copy = receiver.pane, stored(receiver.pane)
        reply = receiver.handle(bytes(request), step)
        assert before == copy
        assert reply is None or reply.index(b"\n") == len(reply) - 1
        if reply is None or "error" in json.loads(reply):
            assert receiver.pane is before
        assert all(receiver.pane.state_seqs[source] >= seq for source, seq in before.state_seqs.items())
        assert len(receiver.pane.shown(step).title or "") <= 80
        changes += receiver.pane != before
    assert changes > 100
