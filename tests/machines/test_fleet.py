"""What is particular to a fleet, on a real nats-server: the stream, permissions, and TLS."""

import base64
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import nats
import nkeys
import pytest
from nacl.signing import SigningKey

from roost.machines import requests
from roost.machines.errors import LinkError
from roost.machines.fleet import member
from roost.machines.fleet.publisher import PART
from roost.machines.protocol import Batch, Census, Request
from roost.model import events, wire
from roost.model.errors import Invalid
from roost.model.machine import JoinFleet
from tests.machines.pair import SMALL_PAYLOAD
from tests.machines.servers import Cable, Nats, documented_config, free_port, program
from tests.machines.simulated import eventually, fail_once

pytestmark = pytest.mark.slow


@pytest.fixture
def serve(tmp_path):
    servers = []

    def serve(config=SMALL_PAYLOAD):
        servers.append(Nats(tmp_path / f"nats-{len(servers)}", config))
        return servers[-1].start()

    yield serve
    for server in servers:
        server.kill()


async def join(machine, url, **options):
    return (await machine.machines.join(JoinFleet(url, **options))).fleet


@asynccontextmanager
async def client(url, **options):
    connection = await nats.connect(url, allow_reconnect=False, **options)
    try:
        yield connection
    finally:
        await connection.close()


async def published(machine):
    await eventually(lambda: machine.machines.local.fleet.connected)
    await machine.machines._fleet.drain()


async def test_a_dashboard_that_was_asleep_catches_up_after_the_worker_is_gone(serve, simulate):
    url, desk, worker = serve().url(), simulate("desk"), simulate("w1")
    await join(desk, url)
    await desk.close()
    earlier = worker.session("from before it joined", archived=True, state="ended")
    await join(worker, url, worker=True)
    session = worker.session(*(f"{number} " + "long " * 20_000 for number in range(40)), "the last word")
    expected = worker.items(session)
    await worker.close()

    desk = simulate("desk")
    await eventually(
        lambda: desk.items(session) == expected and desk.texts(earlier) == ["from before it joined"]
    )
    await eventually(lambda: desk.machines.find("w1").state == "offline")
    assert desk.tables.sessions.get(session).state == "disconnected"
    worker = simulate("w1")
    await desk.equals(worker)


@pytest.mark.parametrize("worker_is_gone", [False, True])
async def test_what_the_stream_has_dropped_is_filled_from_the_machine(serve, simulate, worker_is_gone):
    url, desk, worker = serve().url(), simulate("desk"), simulate("w1")
    await join(desk, url)
    await join(worker, url, worker=True)
    session = worker.session("seen")
    await desk.equals(worker)
    await desk.close()
    worker.say(session, "dropped")
    await published(worker)
    async with client(url) as connection:
        stream = (await connection.jetstream().stream_info("ROOST")).config
        assert stream.max_age and stream.max_bytes > 0 and stream.duplicate_window
        await connection.jetstream().purge_stream("ROOST")
    worker.say(session, "kept")
    await (worker.close() if worker_is_gone else published(worker))
    desk = simulate("desk")
    if worker_is_gone:
        await eventually(lambda: desk.texts(session) == ["seen", "kept"])
        worker = simulate("w1")
    await desk.equals(worker)
    assert desk.texts(session) == ["seen", "dropped", "kept"]


async def test_a_batch_whose_acknowledgement_is_lost_is_kept_once(serve, simulate):
    server, desk, worker = serve(), simulate("desk"), simulate("w1")
    await join(desk, server.url())
    with Cable(server.port) as cable:
        await join(worker, server.url(port=cable.port), worker=True)
        session = worker.session()
        await published(worker)
        cable.stall("back")
        worker.say(session, "said once")
        await eventually(lambda: desk.texts(session))
        cable.cut()
        await eventually(lambda: not worker.machines.local.fleet.connected)
        cable.mend()
        await published(worker)
        async with client(server.url()) as connection:
            jetstream = connection.jetstream()
            last = (await jetstream.stream_info("ROOST")).state.last_seq
            kept = [(await jetstream.get_msg("ROOST", seq + 1)).data for seq in range(last)]
        assert sum(b"said once" in data for data in kept) == 1
        await worker.close()


async def test_a_fleet_whose_loop_fails_comes_back(serve, simulate, monkeypatch, caplog):
    server, desk = serve(), simulate("desk")
    await join(desk, server.url())
    fail_once(monkeypatch, member, "pause_after")
    server.kill()
    await eventually(lambda: "fails once" in caplog.text)
    server.start()
    await eventually(lambda: desk.machines.local.fleet.connected)


@pytest.mark.parametrize("may_purge", [True, False])
async def test_an_upgraded_machine_purges_its_old_batches(serve, simulate, caplog, may_purge):
    server = serve() if may_purge else serve(documented_config())
    desk, worker = simulate("desk"), simulate("w1")
    await join(desk, server.url("desk:desk-password"))
    await join(worker, server.url("w1:w1-password"), worker=True)
    await desk.close()
    session = worker.session("said", args=["--api-key", "DUMMY123"])
    await published(worker)
    await worker.close()

    worker = simulate("w1")  # as the upgrade leaves it
    worker.tables.records.put("fleet", "fleet:published", 1)
    worker.log.commit(events.SessionChanged(replace(worker.tables.sessions.get(session), args=[])))
    await published(worker)
    await simulate("desk").equals(worker)
    assert worker.tables.records.get("fleet", "fleet:published", int) is None
    assert ("nats stream purge ROOST" in caplog.text) != may_purge
    if may_purge:
        async with client(server.url()) as connection:
            reader = await connection.jetstream().pull_subscribe("roost.log.w1.*", stream="ROOST")
            kept = b"".join(message.data for message in await reader.fetch(1000))
        assert b"said" in kept and b"DUMMY123" not in kept


async def test_two_members_watch_each_other_and_long_tails_arrive_whole(serve, simulate):
    url, one, other = serve().url(), simulate("one"), simulate("other")
    session = one.session("one's")
    other.session("other's")
    for machine in (one, other):
        assert (await join(machine, url)).watching
    await one.equals(other)
    await other.equals(one)
    one.log.commit(events.Tail(session, "t", "assistant", "가\x01" * 30_000))
    await eventually(lambda: other.feed.tails() == one.feed.tails())
    assert len(one.tables.sessions.active()) == len(other.tables.sessions.active()) == 2
    await one.machines.leave(force=False)
    assert one.machines.all() == [one.machines.local] and one.machines.local.fleet is None
    await eventually(lambda: other.machines.find("one").state == "offline")


async def test_with_the_documented_permissions_a_worker_speaks_only_for_itself(serve, simulate):
    server = serve(documented_config())
    desk, w1, w2 = simulate("desk"), simulate("w1"), simulate("w2")
    early = await join(w1, server.url("w1:w1-password"))
    assert not early.watching and "password" not in early.url
    await eventually(lambda: "no stream ROOST yet" in (w1.machines.local.fleet.problem or ""))
    assert (await join(desk, server.url("desk:desk-password"))).watching
    with pytest.raises(LinkError, match="may not act as the machine 'w2'"):
        await join(w2, server.url("w1:w1-password"))
    await join(w2, server.url("w2:w2-password"))
    w1.session("one")
    session = w2.session(*["enough for the stream's flow control " * 5000] * 30)
    for worker in (w1, w2):
        await desk.equals(worker)
        await published(worker)
        assert (
            await requests.call(desk.machines.peers[worker.id], Request("http", "GET", "providers"), b"")
        ).status == 200
        assert not worker.machines.peers
    await eventually(lambda: w1.machines.local.fleet.problem is None)

    refused = []

    async def note(error):
        refused.append(str(error))

    subjects = [f"roost.{kind}.w2.{w2.id}" for kind in ("log", "live", "call")]
    subjects += [f"roost.call.desk.{desk.id}", f"roost.reply.w2.{w2.id}.x", "$JS.API.STREAM.PURGE.ROOST"]
    async with client(server.url("w1:w1-password"), inbox_prefix="roost.inbox.w1", error_cb=note) as as_w1:
        for subject in subjects:
            await as_w1.publish(subject, b"x")
            await as_w1.subscribe(subject)
        await eventually(lambda: len(refused) == 2 * len(subjects))
        assert all("permissions violation" in error for error in refused)
        # Under its own name it may say anything, but not as another machine.
        emptied = Batch(w2.machines.source.origin(), 0, 10**6, 0, census=Census([], [], {}))
        for subject in (f"roost.log.w1.{w2.id}", f"roost.log.w1.{w1.id}"):
            for data in (wire.encode(emptied), b"not JSON"):
                await as_w1.jetstream().publish(subject, data, 90, headers={PART: "b 0 1"})
    w1.session("after those in the stream")
    await desk.equals(w1)
    assert desk.copy_of(w2.id) == w2.copy_of(w2.id) and desk.items(session)
    assert desk.machines.peers[w2.id].replica.cursor.seq < 10**6


async def test_a_failed_join_says_why_and_keeps_nothing(serve, simulate, tmp_path, monkeypatch):
    desk, guarded = simulate("desk"), serve(documented_config())
    for request, cause in [
        (JoinFleet("http://127.0.0.1"), "not a NATS address"),
        (JoinFleet(guarded.url(), "two words"), "letters, digits"),
        (JoinFleet(guarded.url(port=free_port())), "Check the address"),
        (JoinFleet(guarded.url("desk:wrong-secret")), "Authorization Violation.*--creds"),
        (JoinFleet(guarded.url(), creds=str(tmp_path / "none")), "There is no file"),
        (JoinFleet(guarded.url(), creds=str(guarded.log)), "not a NATS credentials file"),
        (JoinFleet(serve("jetstream {max_file_store: 1MB}").url()), "stream cannot be made"),
        (JoinFleet(serve("").url()), "no JetStream"),
    ]:
        with pytest.raises((Invalid, LinkError), match=cause) as refusal:
            await desk.machines.join(request)
        assert "wrong-secret" not in str(refusal.value)
    monkeypatch.setitem(sys.modules, "nats.aio.client", None)
    with pytest.raises(LinkError, match=r"roost\[fleet\]"):
        await join(desk, guarded.url())
    assert desk.machines.local.fleet is None


async def test_tls_with_a_private_authority_and_a_client_certificate(serve, simulate, tmp_path):
    cert, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run([program("openssl"), *request.split(), *options], check=True, capture_output=True)
    server = serve(
        f'jetstream {{}}\ntls {{cert_file: "{cert}", key_file: "{key}", ca_file: "{cert}", verify: true}}'
    )
    desk, url = simulate("desk"), f"tls://127.0.0.1:{server.port}"
    with pytest.raises(LinkError, match="--ca"):
        await join(desk, url)
    assert (await join(desk, url, ca=cert, cert=cert, key=key)).connected


def signed(issuer, subject, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    body = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode(), "iat": 1, "jti": "test"}
    parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, body | {"nats": claims | {"version": 2}})
    text = b".".join(encoded(json.dumps(part).encode()) for part in parts)
    return (text + b"." + encoded(issuer.sign(text))).decode()


async def test_a_credentials_file(serve, simulate, tmp_path):
    kinds = (
        nkeys.PREFIX_BYTE_OPERATOR,
        nkeys.PREFIX_BYTE_ACCOUNT,
        nkeys.PREFIX_BYTE_ACCOUNT,
        nkeys.PREFIX_BYTE_USER,
    )
    operator, system, account, user = (
        nkeys.from_seed(nkeys.encode_seed(bytes(SigningKey.generate()), kind)) for kind in kinds
    )
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = unlimited | {"conn": -1, "disk_storage": -1, "streams": -1, "consumer": -1, "wildcards": True}
    accounts = [
        f"{system.public_key.decode()}: {signed(operator, system, type='account')}",
        f"{account.public_key.decode()}: {signed(operator, account, type='account', limits=limits)}",
    ]
    server = serve(
        f"jetstream {{}}\noperator: {signed(operator, operator, type='operator')}\nresolver: MEMORY\n"
        f"system_account: {system.public_key.decode()}\nresolver_preload: {{{', '.join(accounts)}}}"
    )
    lines = ["-----BEGIN NATS USER JWT-----", signed(account, user, type="user", **unlimited)]
    lines += ["------END NATS USER JWT------", "", "-----BEGIN USER NKEY SEED-----", user.seed.decode()]
    lines += ["------END USER NKEY SEED------", ""]
    desk = simulate("desk")
    for start, ending in (("", "\n"), ("\ufeff", "\r\n")):
        (creds := tmp_path / "desk.creds").write_bytes((start + ending.join(lines)).encode())
        assert (await join(desk, server.url(), creds=str(creds))).connected


def test_nats_is_loaded_only_in_a_fleet():
    check = "import sys, roost.server.serve, roost.machines.fleet; sys.exit('nats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], env={}).returncode == 0


async def test_text_that_a_batch_has_overtaken_is_asked_for_again(serve, simulate, monkeypatch):
    url, desk, worker = serve().url(), simulate("desk"), simulate("w1")
    await join(desk, url)
    await join(worker, url, worker=True)
    session = worker.session("first")
    await desk.equals(worker)
    await eventually(lambda: (peer := desk.machines.peers[worker.id]).online and not peer.sync.is_filling)
    sync = desk.machines.peers[worker.id].sync
    take = sync.take_streamed_live

    def overtaken(live):
        take(live if live.whole else replace(live, upto=0))

    monkeypatch.setattr(sync, "take_streamed_live", overtaken)
    worker.log.append(events.Tail(session, "t", "assistant", "still being said"))
    await eventually(lambda: [tail.text for tail in desk.feed.tails()] == ["still being said"])
