"""The command that lists and removes worktrees, and shows, restores and empties their trash."""

import math
import sys
import time
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json
from roost.cli.output import age, agrees, cut, print_json, print_table, size
from roost.client import Client, machines
from roost.client.transport import route
from roost.model.errors import Invalid
from roost.model.requests import EmptyTrash
from roost.model.review import TrashedWorktree, Worktree


def worktrees_command(parser: ArgumentParser) -> Run:
    add_json(parser)
    parser.add_argument("--machine", metavar="M", help="that machine's worktrees")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--remove", metavar="NAME", help="move one to the trash, by its name or session; never one with work"
    )
    action.add_argument("--restore", metavar="NAME", help="bring one back, by its name or session")
    action.add_argument("--trash", action="store_true", help="list the removed ones")
    action.add_argument("--empty-trash", action="store_true", help="erase the removed ones for good")
    parser.add_argument("--yes", action="store_true", help="with --empty-trash: do not ask first")

    def run(arguments: Namespace) -> None:
        client = Client.local()
        base = worktrees_route(client, arguments.machine)

        def trash() -> list[TrashedWorktree]:
            return client.call(list[TrashedWorktree], "GET", f"{base}/trash")

        if arguments.remove is not None:
            client.request("DELETE", f"{base}/{route(arguments.remove)}")
        if arguments.restore is not None:
            client.request("POST", f"{base}/trash/{route(arguments.restore)}/restore")
        if arguments.empty_trash and (doomed := trash()) and (arguments.yes or _may_erase(doomed)):
            client.request("POST", f"{base}/trash/empty", EmptyTrash([each.name for each in doomed]))
        if arguments.trash or arguments.empty_trash:
            return print_json(trash()) if arguments.json else _print_trash(trash())
        worktrees = client.call(list[Worktree], "GET", base)
        if arguments.json:
            return print_json(worktrees)
        rows = [(w.name, w.branch or "-", w.session or "-", w.kept_because or "-") for w in worktrees]
        print_table(("NAME", "BRANCH", "SESSION", "KEPT BECAUSE"), rows, "Roost has no worktree.")
        if trashed := trash():
            print()
            _print_trash(trashed)
        return None

    return run


def worktrees_route(client: Client, machine: str | None) -> str:
    far = machine is not None and machines.find(client, machine).link != "local"
    return route("machines", machine, "worktrees") if machine and far else "worktrees"


def _print_trash(trashed: list[TrashedWorktree]) -> None:
    rows = [
        (
            each.name,
            each.branch or "-",
            cut(" ".join([*each.sessions[:1], each.title]), 40).strip() or "-",
            size(each.size),
            f"{age(each.removed_at)} ago",
            f"{max(0, math.ceil((each.expires_at - time.time()) / 86400))}d",
        )
        for each in trashed
    ]
    print_table(("IN THE TRASH", "BRANCH", "SESSION", "SIZE", "REMOVED", "LEFT"), rows, "The trash is empty.")
    if trashed:
        print(f"{_total(trashed)}. --restore NAME brings one back; --empty-trash erases them.")


def _may_erase(trashed: list[TrashedWorktree]) -> bool:
    if not sys.stdin.isatty():
        raise Invalid(f"This would erase {_total(trashed)} for good. Add --yes to do it.")
    return agrees(f"Erase {_total(trashed)} for good?")


def _total(trashed: list[TrashedWorktree]) -> str:
    return f"{len(trashed)} worktree{'s' * (len(trashed) > 1)} ({size(sum(each.size for each in trashed))})"
