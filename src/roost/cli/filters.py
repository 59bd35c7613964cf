"""The options that narrow `roost ls`, `roost search` and `roost usage`."""

import os
import re
import time
from argparse import ArgumentParser, Namespace

from roost.client import Client, machines
from roost.model.errors import Invalid
from roost.model.history import Filter

_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="AGENT", help="only this agent's")
    parser.add_argument("--machine", metavar="M", help="only this machine's")
    parser.add_argument("--folder", metavar="D", help="only in this folder, or below it")
    add_since(parser)
    parser.add_argument("--until", metavar="WHEN", help="the same; a date includes that day")


def add_since(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since", metavar="WHEN", help="a date such as 2026-01-31, or an age: 90m, 12h, 7d, 2w"
    )


def chosen_filter(arguments: Namespace) -> Filter:
    folder = arguments.folder and os.path.abspath(os.path.expanduser(arguments.folder))
    machine = arguments.machine and machines.find(Client.local(), arguments.machine).id
    return Filter(arguments.agent, folder, moment(arguments.since, 0), moment(arguments.until, 1), machine)


def moment(text: str | None, days_on: int) -> float | None:
    if text is None:
        return None
    if age := re.fullmatch(r"([0-9]{1,6})([mhdw])", text):
        return time.time() - int(age[1]) * _UNITS[age[2]]
    try:
        day = time.strptime(text, "%Y-%m-%d")
        return time.mktime((day.tm_year, day.tm_mon, day.tm_mday + days_on, 0, 0, 0, 0, 0, -1))
    except (ValueError, OverflowError):
        raise Invalid(f"{text!r} is not a date or an age. Write it as 2026-01-31, or as 7d.") from None
