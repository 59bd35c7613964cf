"""`roost usage`: the tokens that agents have used, and their estimated cost."""

import os
import sys
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json
from roost.cli.filters import add_since, moment
from roost.cli.output import age, plain, print_json, print_table
from roost.client import Client
from roost.model.usage import UsageReport, UsageRow

_HEADING = ("DAY", "AGENT", "MODEL", "INPUT", "OUTPUT", "CACHED", "EST. COST", "PROJECT")


def usage_command(parser: ArgumentParser) -> Run:
    add_since(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        since, zone = moment(arguments.since, 0), os.environ.get("TZ", "").removeprefix(":")[:100] or None
        report = Client.local().call(UsageReport, "GET", "usage", since=since, zone=zone)
        if arguments.json:
            print_json(report.rows)
        else:
            _print_rows(report.rows)
        for each in report.lagging:
            known = f"are {age(each.as_of)} old" if each.as_of else "are missing"
            print(f"{plain(each.name)} has not answered, so its figures {known}.", file=sys.stderr)
        if report.is_reading:
            print("Past conversations are still being read, so these figures may grow.", file=sys.stderr)

    return run


def _print_rows(rows: list[UsageRow]) -> None:
    lines = [[row.day, row.provider, row.model or "-", *_figures([row]), row.folder] for row in rows]
    lines += [["Total", "", "", *_figures(rows), ""]] if rows else []
    print_table(_HEADING, lines, "No tokens were used.", right=range(3, 7))
    if rows:
        left_out = ", without models of unknown price" * any(row.cost is None for row in rows)
        print(f"\nCosts are estimates at the API's list prices{left_out}.")


def _figures(rows: list[UsageRow]) -> list[str]:
    counts = zip(*((row.input_tokens, row.output_tokens, row.cached_tokens) for row in rows), strict=True)
    costs = [row.cost for row in rows if row.cost is not None]
    return [*(f"{sum(column):,}" for column in counts), f"${sum(costs):,.2f}" if costs else "-"]
