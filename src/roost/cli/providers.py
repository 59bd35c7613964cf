"""Commands about what Roost can host, and whether it is set up to."""

import sys
from argparse import ArgumentParser, Namespace

from roost import __version__
from roost.cli.commands import Run, add_json
from roost.cli.lifecycle import shell_environment
from roost.cli.output import plain, print_json, print_table
from roost.client import Client
from roost.model.errors import Conflict, RoostError
from roost.model.health import Check, Checkup
from roost.model.requests import Launch
from roost.system.home import Home


def providers_command(parser: ArgumentParser) -> Run:
    add_json(parser)

    def run(arguments: Namespace) -> None:
        client = Client.local()
        infos = client.providers()
        if arguments.json:
            print_json(infos)
        else:
            rows = [
                [
                    info.name,
                    info.support,
                    info.tested_version or "-",
                    ("yes" if info.installed else "no") if info.command else "-",
                    " ".join(info.capabilities),
                ]
                for info in infos
            ]
            print_table(["AGENT", "SUPPORT", "TESTED", "INSTALLED", "CAPABILITIES"], rows, "No providers")
        for problem in client.call(list[Check], "GET", "providers/problems"):
            print(f"roost: {_line(f'{problem.text} {problem.cure}')}", file=sys.stderr)

    return run


def doctor_command(parser: ArgumentParser) -> Run:
    add_json(parser)

    def run(arguments: Namespace) -> None:
        checks = _examine(Home.from_environment())
        if arguments.json:
            print_json(checks)
        else:
            _print_checks(checks)
        if failed := [check.subject for check in checks if check.status == "problem"]:
            sys.stdout.flush()
            raise Conflict(f"There is a problem with: {', '.join(failed)}. The report says what to do.")

    return run


def _examine(home: Home) -> list[Check]:
    try:
        client = Client.local(home)
        checkup = client.call(Checkup, "POST", "doctor", Launch(shell_environment()))
    except (RoostError, OSError) as error:
        from roost.system.health import local_checks

        cure = "Run `roost serve` to see it start. The agents are checked once it does."
        return [Check("daemon", "problem", str(error), cure), *local_checks(home)]
    daemon = Check("daemon", "ok", f"Roost {checkup.version} is running at {client.url}")
    if checkup.version != __version__:
        daemon.status, daemon.text = "warning", f"{daemon.text}, but {__version__} is installed"
        daemon.cure = "Run `roost shutdown`, then `roost`. Agents keep running."
    return [daemon, *checkup.checks]


def _print_checks(checks: list[Check]) -> None:
    width = max(len(check.subject) for check in checks)
    for check in checks:
        print(f"{check.status:<7}  {_line(check.subject):<{width}}  {_line(check.text)}")
        if check.cure:
            print(f"{'':<{width + 11}}{_line(check.cure)}")


def _line(text: str) -> str:
    return " ".join(plain(text).split())
