"""Shows a hidden tab again when its session is resumed, from whatever page, command or machine."""

from dataclasses import replace

from roost.model import events
from roost.store.log import Log


def show_resumed_tabs(log: Log) -> None:
    # A tab that is hidden while its agent starts stays hidden.
    starting = {session.id for session in log.tables.sessions.active() if session.state == "starting"}

    def follow(event: events.Event, frame: bytes) -> None:
        if not isinstance(event, events.SessionChanged):
            return
        session = event.session
        if session.state != "starting" or session.external:
            starting.discard(session.id)
        elif session.id not in starting:
            starting.add(session.id)
            if (marks := log.tables.marks(session.id)).hidden:
                log.append(events.MarksChanged(replace(marks, hidden=False)))

    log.listeners.append(follow)
