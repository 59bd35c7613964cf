"""Ends the tool calls that format 1 left `running` in conversations that no process has open."""

import asyncio
from functools import partial

from roost.sessions.chat import Chat
from roost.sessions.history.reading import PAUSE_SECONDS
from roost.sessions.history.watch_only import WatchOnly
from roost.sessions.roster import Roster


async def cut_off_stored_calls(roster: Roster, watch_only: WatchOnly) -> None:
    log, tables = roster.log, roster.log.tables
    if not tables.records.get("owed", "cut_off_calls", bool):
        return
    await watch_only.look()
    for session_id in tables.sessions.ids_of(roster.machine):
        live = roster.live.get(session_id)
        if (
            session := live.session if live else tables.sessions.get(session_id)
        ) and session.state == "ended":
            Chat(log, session_id).mark_open_calls("interrupted")
        await asyncio.sleep(PAUSE_SECONDS)
    log.append(partial(tables.records.remove, "owed", "cut_off_calls"))
