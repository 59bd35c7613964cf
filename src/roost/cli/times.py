"""Times still to come, as people type and read them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from roost.model.errors import Invalid

_DELAY = re.compile(r"(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,6})m)?(?:(\d{1,8})s)?")
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
_DATED = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*", re.I)


def coming(given: str, now: float) -> float:
    """The time still to come that a text names: a delay, a time of day, or a date with a time.

    `03:00` is the next time that the local clock shows that. A date may have a zone.

    `03:00` is the next time that the local clock shows that. A date has a time, and may have a zone.
    """
    text, at = given.strip(), None
    with suppress(ValueError, OverflowError):
        if text and (delay := _DELAY.fullmatch(text.lower().replace(" ", ""))):
            days, hours, minutes, seconds = map(int, delay.groups("0"))
            return now + timedelta(days, seconds, minutes=minutes, hours=hours).total_seconds()
        if clock := _CLOCK.fullmatch(text):
            hour, minute, second = map(int, clock.groups("0"))
            today = datetime.fromtimestamp(now).replace(
                hour=hour, minute=minute, second=second, microsecond=0
            )
            times = ((today + timedelta(days)).replace(fold=fold) for days in (0, 1) for fold in (0, 1))
            return next(each.timestamp() for each in times if each.timestamp() > now)
        if _DATED.fullmatch(text):
            at = datetime.fromisoformat(text.upper()).timestamp()
    if at is None:
        raise Invalid(f"{given!r} is not a time. Write it as 03:00, '2027-01-31 03:00', 90m or 15s.")
    if at <= now:
        raise Invalid(f"{given!r} has passed. Give a time that is still to come.")
    return at


def shown(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M:%S}"
