"""The usage of every machine, by day, agent, model and project."""

import asyncio
from collections import defaultdict
from datetime import datetime, tzinfo

from roost.model.usage import Sum, Sums, Tokens, UsageRow
from roost.store.tables import Tables

_STEP = 1000


async def rows_since(tables: Tables, since: float, zone: tzinfo | None) -> list[UsageRow]:
    """The report's rows from this time on, oldest first. With no `zone`, days are this machine's."""
    sums: list[Sum] = []
    for step in tables.usage.since(since, _STEP):
        sums += step
        await asyncio.sleep(0)
    return await asyncio.to_thread(_priced, sums, zone) if sums else []


def changed_sums(tables: Tables, epoch: str, revision: int) -> Sums:
    """What another machine lacks of this one's sums, whose copy is of that epoch and revision."""
    from_start = epoch != tables.identity.epoch or revision > tables.usage.revision()
    sums, last = tables.usage.changed(0 if from_start else revision, _STEP)
    return Sums(sums, tables.identity.epoch, last, from_start, len(sums) == _STEP)


def _priced(sums: list[Sum], zone: tzinfo | None) -> list[UsageRow]:
    from roost.sessions.usage.prices import cost_of

    grouped: dict[tuple[str, str, str, str], list[Sum]] = defaultdict(list)
    for each in sums:
        day = datetime.fromtimestamp(each.group.at, zone).date().isoformat()
        grouped[day, each.group.provider, each.group.model, each.group.folder].append(each)
    rows = []
    for (day, provider, model, folder), own in sorted(grouped.items()):
        used = sum((each.tokens for each in own), Tokens()).usage
        rows.append(UsageRow(day, provider, model or None, folder, **vars(used), cost=cost_of(model, own)))
    return rows
