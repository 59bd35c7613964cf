"""The tokens that agents have used, and their estimated cost."""

import asyncio
from contextlib import suppress
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Query, Request

from roost.machines.registry import Machines
from roost.model.usage import Sums, UsageReport
from roost.server.context import TheDaemon
from roost.server.routes.history import Time
from roost.server.routing import api_router
from roost.sessions.usage import report

router = api_router("usage")

_PATIENCE_SECONDS = 3.0

Zone = Annotated[
    str | None,
    Query(
        max_length=100, description="Such as Asia/Seoul. Without one that the daemon knows, its own is used"
    ),
]


@router.get("/usage")
async def get_usage(
    request: Request, daemon: TheDaemon, since: Time = None, zone: Zone = None
) -> UsageReport:
    """The tokens used on every machine and their cost, by day, agent, model and project.

    `since` is taken back to its quarter of an hour.
    """
    machines: Machines = request.app.state.machines
    lagging, is_read = await asyncio.gather(
        machines.usage.refresh(_PATIENCE_SECONDS), daemon.history.is_read_within(_PATIENCE_SECONDS)
    )
    return UsageReport(await report.rows_since(daemon.tables, since or 0, _known(zone)), lagging, not is_read)


@router.get("/usage/sums")
async def get_usage_sums(
    daemon: TheDaemon, epoch: str = "", revision: Annotated[int, Query(ge=0, le=2**62)] = 0
) -> Sums:
    """This machine's own figures, for a machine that watches it."""
    return report.changed_sums(daemon.tables, epoch, revision)


def _known(zone: str | None) -> ZoneInfo | None:
    with suppress(LookupError, ValueError, OSError):  # browsers still give names that systems have dropped
        return ZoneInfo(zone) if zone else None
    return None
