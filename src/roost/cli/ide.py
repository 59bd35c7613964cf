"""The command that starts and names IDEs."""

import os
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json
from roost.cli.output import print_json, print_table
from roost.client import Client
from roost.client.transport import route
from roost.model.ide import Ide, IdeAddress, IdeLaunch

_NONE = "No IDE is being watched. Start one with `roost ide launch NAME`."


def ide_command(parser: ArgumentParser) -> Run:
    add_json(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION", help="without one, list the IDEs")
    launch = actions.add_parser("launch", help="start an IDE with a debug port on loopback")
    launch.add_argument("name", metavar="NAME", help="the IDE, or its command; a wrong one lists them")
    launch.add_argument("folder", metavar="FOLDER", nargs="?", help="the folder to open")
    add = actions.add_parser("add", help="watch the IDE that has this debug port open")
    remove = actions.add_parser("remove", help="forget an address that was added")
    for action in (add, remove):
        action.add_argument("address", metavar="HOST:PORT")

    def run(arguments: Namespace) -> None:
        ides = _act(Client.local(), arguments)
        if arguments.json:
            return print_json(ides)
        rows = [row for ide in ides for row in _rows(ide)]
        return print_table(("ADDRESS", "STATE", "IDE", "FOLDER"), rows, _NONE)

    return run


def _act(client: Client, arguments: Namespace) -> list[Ide]:
    if arguments.action == "launch":
        folder = arguments.folder and os.path.abspath(arguments.folder)
        return [client.call(Ide, "POST", "ides/launch", IdeLaunch(arguments.name, folder, dict(os.environ)))]
    if arguments.action == "add":
        return [client.call(Ide, "POST", "ides", IdeAddress(arguments.address))]
    if arguments.action == "remove":
        client.request("DELETE", route("ides", arguments.address.removeprefix("http://").rstrip("/")))
    return client.call(list[Ide], "GET", "ides")


def _rows(ide: Ide) -> list[list[str]]:
    state = "connected" if ide.connected else "disconnected"
    windows = [[window.provider, window.folder] for window in ide.windows]
    return [[ide.address, state, *window] for window in windows or [["-", "-"]]]
