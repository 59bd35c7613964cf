"""Booking a session's tokens, and keeping `Session.usage` in step."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial

from roost.model.session import Session, Usage
from roost.model.usage import Group, Response, Sum, Tokens
from roost.sessions.usage.projects import project_of
from roost.store.log import Log
from roost.store.tables import Tables
from roost.store.usage import Counted, counted, quarter_of


def count_responses(tables: Tables, session: Session, provider: str, responses: Sequence[Response]) -> None:
    """Book responses and renew the session's total. The session must be stored in the same commit."""
    if responses:
        book_responses(tables, session, provider, project_of(session.cwd), list(map(counted, responses)))
        renew_usage(tables, session)


def book_responses(
    tables: Tables, session: Session, provider: str, project: str, responses: Sequence[Counted]
) -> None:
    """Book responses without renewing the total, which costs as much as the conversation is long."""
    # An adapter tells only totals, of a conversation that the agent behind it records in full.
    tables.usage.remove_lumps(session.machine, session.native_id)
    tables.usage.add(session.id, provider, project, responses)


def renew_usage(tables: Tables, session: Session) -> None:
    """Work out the session's total of tokens. That costs as much as the conversation is long."""
    own = tables.usage.of(session.id)
    session.usage = own.usage if own != Tokens() else None


def count_total(log: Log, session: Session, total: Usage) -> None:
    """Book what a conversation's total has grown by. A smaller one, as after a rewind, takes nothing back."""
    before = astuple(session.usage or Usage())
    highest = tuple(map(max, before, astuple(total)))
    if (grown := Tokens(*highest) - Tokens(*before)) != Tokens():
        session.usage = Usage(*highest)
        group = Group(quarter_of(time.time()), session.provider, session.model or "", project_of(session.cwd))
        log.append(partial(log.tables.usage.add_lump, session.id, secrets.token_hex(), Sum(group, grown)))
