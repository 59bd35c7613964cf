"""Counts what agents that run across the upgrade from format 1 had used before it.

Their drivers read on from where they were, and history leaves a running conversation to its driver.
"""

import logging
from collections.abc import Mapping
from functools import partial

from roost.sessions.history.source import in_thread
from roost.sessions.live import LiveSession
from roost.sessions.roster import Roster

log = logging.getLogger(__name__)

OWED = ("owed", "count_running")


async def count_running(roster: Roster, env: Mapping[str, str]) -> None:
    for live in list(roster.live.values()):
        try:
            await _count(roster, live, env)
        except OSError as error:  # history tries again when it has ended
            log.warning("Cannot count the earlier tokens of %s: %r", live.session.id, error)
    roster.log.append(partial(roster.log.tables.records.remove, *OWED))


async def _count(roster: Roster, live: LiveSession, env: Mapping[str, str]) -> None:
    provider, native_id = roster.providers.get(live.session.provider), live.session.native_id
    if not (provider and provider.history and native_id and live.session.state != "ended"):
        return
    if location := live.session.transcript_path or await in_thread(provider.history.locate, native_id, env):
        batches = provider.history.read(location, None)
        while (batch := await in_thread(next, batches, None)) and live.session.native_id == native_id:
            if not live.is_removed:
                live.count(batch.facts.responses)
