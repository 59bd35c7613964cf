"""Reads the stream and the live subjects, and hands each machine's part to its peer."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from roost.machines import screening
from roost.machines.errors import LinkError
from roost.machines.fleet.connection import NAME, STREAM, Connection
from roost.machines.fleet.publisher import PART
from roost.machines.peer import Peer
from roost.machines.protocol import MESSAGE_BYTES, Batch, Live, Origin
from roost.model.errors import RoostError
from roost.store.log import Log

if TYPE_CHECKING:
    from nats.aio.msg import Msg
    from nats.js.api import StreamInfo

log = logging.getLogger(__name__)

POSITION = ("fleet", "fleet:position")
_SUBJECT = re.compile(rf"roost\.\w+\.({NAME})\.([0-9a-f]+)")
_KEPT_SECONDS = 7 * 24 * 3600
_KEPT_BYTES = 1024**3
_DUPLICATE_SECONDS = 120


@dataclass
class _Position:
    created: str = ""
    """Of the stream, because one that is made again counts from 1."""
    seq: int = 0


@dataclass
class _Gathering:
    name: str
    first_seq: int
    chunks: list[bytes] = field(default_factory=list)
    size: int = 0


async def ensure_stream(connection: Connection) -> "StreamInfo":
    """The fleet's stream, made if it is missing. One that exists keeps its operator's limits."""
    from nats.errors import NoRespondersError
    from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

    jetstream = connection.nats.jetstream(timeout=15)
    try:
        with suppress(NotFoundError):
            return await jetstream.stream_info(STREAM)
        return await jetstream.add_stream(
            name=STREAM,
            subjects=["roost.log.*.*"],
            max_age=_KEPT_SECONDS,
            max_bytes=_KEPT_BYTES,
            duplicate_window=_DUPLICATE_SECONDS,
        )
    except (NoRespondersError, ServiceUnavailableError) as error:
        raise LinkError("The NATS server has no JetStream. Start it with `nats-server -js`.") from error
    except APIError as error:
        cure = f"Allow JetStream 1 GiB, or make a smaller stream {STREAM} on roost.log.*.* yourself"
        raise LinkError(f"The stream cannot be made ({error.description}). {cure}.") from error


class Watcher:
    """Puts the fleet's messages together into batches, and gives each to the peer of its sender."""

    def __init__(self, log: Log, peer_for: Callable[[str, Origin], Peer | None]) -> None:
        """`peer_for` is given the name in the subject, which the server vouches for."""
        self._log = log
        self._peer_for = peer_for
        self._created = ""
        self._gathering: dict[str, _Gathering] = {}
        self._complained: set[str] = set()

    async def listen(self, connection: Connection) -> bool:
        """Subscribe to the live subjects. Gives False if the credentials are a worker's, which may not."""
        await connection.nats.subscribe("roost.live.*.*", cb=self._take_live)
        return await connection.was_allowed()

    async def read_stream(self, connection: Connection) -> None:
        from nats.js.api import ConsumerConfig, DeliverPolicy

        stream = await ensure_stream(connection)
        self._created = str(stream.created)
        position = self._log.tables.records.get(*POSITION, _Position) or _Position()
        is_same = position.created == self._created and position.seq <= stream.state.last_seq
        start = ConsumerConfig(
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=position.seq + 1 if is_same else 1
        )
        await connection.nats.jetstream(timeout=15).subscribe(
            "roost.log.*.*", cb=self._take_chunk, stream=STREAM, config=start, ordered_consumer=True
        )

    async def _take_live(self, message: "Msg") -> None:
        try:
            live = screening.read(message.data, Live)
            if peer := self._sender(message.subject, live.origin):
                with self._log.unhurried():
                    peer.take_live(live)
        except RoostError as error:
            self._complain(message.subject, error)

    async def _take_chunk(self, message: "Msg") -> None:
        seq = message.metadata.sequence.stream
        with self._log.unhurried():
            self._store_chunk(message, seq)
        if len(message.data) > 16 * 1024 or seq % 16 == 0:
            await asyncio.sleep(0)  # a backlog must not hold up the daemon

    def _store_chunk(self, message: "Msg", seq: int) -> None:
        try:
            if data := self._gather(message, seq):
                batch = screening.read(data, Batch)
                if peer := self._sender(message.subject, batch.origin):
                    peer.sync.take_streamed(batch)
        except RoostError as error:
            self._complain(message.subject, error)
        # After a restart, reading begins at the first chunk of any batch that is not whole yet.
        seq = min((partly.first_seq - 1 for partly in self._gathering.values()), default=seq)
        self._log.append(partial(self._log.tables.records.put, *POSITION, _Position(self._created, seq)))

    def _gather(self, message: "Msg", seq: int) -> bytes | None:
        part = re.fullmatch(r"(\w{1,32}) (\d{1,9}) (\d{1,9})", (message.headers or {}).get(PART, ""))
        if part is None:
            return None
        name, index, count = part[1], int(part[2]), int(part[3])
        earlier = self._gathering.pop(message.subject, None)
        partly = earlier if index else _Gathering(name, seq)
        if partly is None or (partly.name, len(partly.chunks)) != (name, index):
            return None  # its start is no longer kept: a gap, like any other
        partly.chunks.append(message.data)
        partly.size += len(message.data) + 256
        if index + 1 == count:
            return b"".join(partly.chunks)
        if partly.size <= MESSAGE_BYTES:
            self._gathering[message.subject] = partly
        while sum(other.size for other in self._gathering.values()) > 2 * MESSAGE_BYTES:
            del self._gathering[max(self._gathering, key=lambda subject: self._gathering[subject].size)]
        return None

    def _sender(self, subject: str, origin: Origin) -> Peer | None:
        found = _SUBJECT.fullmatch(subject)
        return self._peer_for(found[1], screening.origin(origin)) if found and found[2] == origin.id else None

    def _complain(self, subject: str, error: RoostError) -> None:
        if subject not in self._complained and len(self._complained) < screening.MACHINES:
            self._complained.add(subject)
            log.warning("A message on %r was passed over. %s", subject[:200], error)
