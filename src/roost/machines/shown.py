"""How a far session is shown: as its machine reported it, unless that may no longer be true."""

from collections.abc import Sequence
from dataclasses import replace

from roost.model.machine import OUT_OF_REACH, Machine
from roost.model.message import STUCK, Message
from roost.model.session import Hold, Session


def shown(reported: Session, machine: Machine, held: Sequence[Message]) -> Session:
    session, online = reported, machine.state == "online"
    if not online and session.state != "ended" and not session.archived:
        session = replace(
            session,
            state="disconnected",
            state_since=machine.since,
            state_source=OUT_OF_REACH,
            label=None,
            limitation=f"{machine.name} is out of reach. This is the last that is known of the session.",
            approvals=[],
            sending=False,
            hold=session.hold and Hold(f"Queued on {machine.name}, which is out of reach"),
            paused=None,
        )
    if not held:
        return session
    hold = session.hold if online else Hold(f"Waiting for {machine.name} to come back")
    if stuck := next((message for message in held if message.status in STUCK), None):
        hold = Hold("A message did not arrive; retry or drop it", stalled=True, since=stuck.created_at)
    return replace(
        session,
        archived=False,
        queue_length=session.queue_length + len(held),
        sending=session.sending or (online and not stuck),
        hold=hold,
    )
