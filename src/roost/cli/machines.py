"""The command that lists, adds and removes machines."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections import Counter

from roost.cli import inside
from roost.cli.commands import Run, add_json
from roost.cli.output import plain, print_json, print_table
from roost.client import Client, machines
from roost.model.errors import Unavailable
from roost.model.machine import JoinFleet, Machine, NewMachine

_HEADING = ("NAME", "STATE", "LINK", "LATENCY", "LAG", "VERSION", "SESSIONS", "ID")
_FILES = {
    "creds": "a NATS credentials file",
    "ca": "the authority of the server's certificate",
    "cert": "a client certificate",
    "key": "that certificate's key",
}


def machine_command(parser: ArgumentParser) -> Run:
    add_json(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION", help="without one, list the machines")
    listing = actions.add_parser("ls", help="list the machines")
    add = actions.add_parser("add", help="watch another machine over SSH")
    add.add_argument("target", metavar="SSH_TARGET", help="HOST, USER@HOST or ssh://USER@HOST:PORT")
    add.add_argument("--name", metavar="N", help="default: its own name")
    add.add_argument("--command", metavar="PATH", help="the path of `roost` there, if it is not found")
    join = actions.add_parser("join", help="join this machine to a NATS fleet")
    join.add_argument("url", metavar="NATS_URL", help="nats:// or tls://, with USER:PASSWORD@ if needed")
    join.add_argument("--name", metavar="N", help="this machine's name in the fleet (default: its host name)")
    for name, meaning in _FILES.items():
        join.add_argument(f"--{name}", metavar="F", help=meaning)
    join.add_argument("--worker", action="store_true", help="be watched, but watch no other machine")
    leave = actions.add_parser("leave", help="leave the fleet, and forget its machines")
    rename = actions.add_parser("rename", help="change what a machine is called here")
    reconnect = actions.add_parser("reconnect", help="try a machine's link again")
    remove = actions.add_parser("remove", help="forget a machine; its agents keep running")
    serve = actions.add_parser("serve", help="be the far end of an SSH link; `add` runs this for you")
    serve.add_argument("--no-start", action="store_true", help="fail if the daemon is not running")
    for action in (rename, reconnect, remove):
        action.add_argument("machine", metavar="MACHINE", help="its name or id")
    rename.add_argument("name", metavar="NAME")
    for action in (remove, leave):
        action.add_argument("--force", action="store_true", help="drop the messages that still wait")
    for action in (add, join):
        inside.add_override(action)
    for action in (listing, add, join):
        action.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")

    def run(arguments: Namespace) -> int | None:
        if arguments.action == "serve":
            from roost.cli.relay import relay

            return relay(start=not arguments.no_start)
        if arguments.action in ("add", "join"):
            inside.refuse_inside(arguments, "link this machine to another")
        _act(client := Client.local(), arguments)
        known = machines.machines(client)
        if arguments.json:
            print_json(known)
        else:
            _print(client, known)
        return None

    return run


def _act(client: Client, arguments: Namespace) -> None:
    match arguments.action:
        case "add":
            machines.add(client, NewMachine(arguments.target, arguments.name, arguments.command))
        case "join":
            files = {name: os.path.abspath(path) for name in _FILES if (path := getattr(arguments, name))}
            machines.join(client, JoinFleet(arguments.url, arguments.name, worker=arguments.worker, **files))
        case "leave":
            machines.leave(client, force=arguments.force)
        case "rename":
            machines.rename(client, arguments.machine, arguments.name)
        case "remove":
            machines.remove(client, arguments.machine, force=arguments.force)
        case "reconnect":
            if (machine := machines.reconnect(client, arguments.machine)).state != "online":
                raise Unavailable(machine.problem or f"{machine.name} is still catching up. Give it time.")


def _print(client: Client, known: list[Machine]) -> None:
    counts = Counter(session.machine for session in client.sessions())
    rows = [
        (
            m.name,
            "behind" if m.lagging else m.state,
            "this machine" if m.link == "local" else f"{m.link} {m.address}",
            *("-" if seconds is None else f"{seconds * 1000:.0f} ms" for seconds in (m.latency, m.lag)),
            m.version,
            str(counts[m.id]),
            m.id,
        )
        for m in known
    ]
    print_table(_HEADING, rows, "")
    notes = [f"{machine.name}: {machine.problem}" for machine in known if machine.problem]
    if fleet := known[0].fleet:
        role = "watches the others" if fleet.watching else "is a worker"
        state = f"This machine {role}." if fleet.connected else "Not connected."
        notes.insert(0, f"In the fleet at {fleet.url} as {fleet.name}. {state} {fleet.problem or ''}".strip())
    if notes:
        print("", *map(plain, notes), sep="\n")
