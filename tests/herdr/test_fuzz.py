"""Seeded damage to real lines, in both directions. `test_receiver.py` fuzzes the requests' values."""

import json
import random
from dataclasses import asdict
from pathlib import Path

import pytest

from roost.herdr import protocol
from roost.herdr.client import Client
from roost.herdr.protocol import HerdrError
from roost.herdr.receiver import Receiver

RECORDED = Path(__file__).with_name("reports-from-pi.jsonl").read_bytes().splitlines()
PIECES = [
    b'"',
    b"{",
    b"}",
    b"[" * 2000,
    b",",
    b"\\",
    b"\\ud800",
    b"\\u0000",
    b"\\u001b",
    b"\xff",
    b"\xe2\x82",
]
PIECES += [b"\r", b"\xef\xbb\xbf", b"null", b"NaN", b"1e999", b"9" * 5000, "한🙂".encode()]
AGENT = {"pane_id": "w1:p1", "terminal_id": "t", "agent": "pi", "agent_status": "blocked", "cwd": "/work"}
AGENT |= {"title": "Fix it", "state_labels": {"blocked": "Allow?"}}
AGENT |= {"agent_session": {"kind": "path", "value": "/chats/a.jsonl"}}


def damaged(rng, line):
    line = bytearray(line)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(line) + 1)
        line[at : at + rng.choice([0, 0, 1, 20, 999])] = rng.choice([*PIECES, b"", rng.randbytes(2)])
    return bytes(line).replace(b"\n", b"") + b"\n"


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_request_gets_one_line_or_none_and_a_refused_one_changes_nothing(seed):
    rng, outcomes = random.Random(seed), set()
    requests = [line for line in RECORDED if b'"method"' in line]
    receiver = Receiver(json.loads(requests[0])["params"]["pane_id"])
    for _ in range(1500):
        before = receiver.pane
        reply = receiver.handle(damaged(rng, rng.choice(requests)), 0)
        assert reply is None or reply.index(b"\n") == len(reply) - 1
        answer = json.loads(reply) if reply else {"error": {"code": None}}
        outcomes.add(answer["error"]["code"] if "error" in answer else "ok")
        assert "result" in answer or receiver.pane is before
        json.dumps(asdict(receiver.pane), ensure_ascii=False, allow_nan=False).encode()
    assert {"ok", "invalid_request", "pane_not_found", None} <= outcomes


async def test_a_damaged_reply_gives_clean_panes_or_one_error(herdr):
    rng, client, listed = random.Random(0), Client(herdr.socket_path, timeout=60), 0
    reply = json.dumps({"id": "roost", "result": {"type": "agent_list", "agents": [AGENT]}}).encode()
    herdr.intercept = lambda request: damaged(rng, reply)
    for _ in range(400):
        try:
            panes = await client.agents()
        except HerdrError as error:
            assert error.code == "bad_reply"
            continue
        for pane in panes:
            listed += 1
            text = "".join(filter(None, asdict(pane).values()))
            assert pane.status in protocol.STATUSES
            assert not protocol.CONTROL.search(text) and not protocol.SURROGATE.search(text)
    assert 20 < listed < 400
