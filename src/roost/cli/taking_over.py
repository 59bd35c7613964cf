"""`roost resume --take-over`: ask the user, wait for the turn to end, and take a watch-only session over."""

import sys

from roost.cli.output import agrees, plain
from roost.client import Client
from roost.client.following import wait_for_state
from roost.client.transport import route
from roost.model.errors import Conflict, Invalid
from roost.model.launching import OutsideProcess, TakeOver


def take_over(client: Client, session: str, *, is_confirmed: bool) -> None:
    path = route("sessions", session, "take-over")
    process = client.call(OutsideProcess, "GET", path)
    where = plain(f"process {process.pid} on {process.terminal}")
    effect = f"This ends {where}. A draft that was not sent there is lost."
    if not is_confirmed:
        if not sys.stdin.isatty():
            raise Invalid(f"{effect} Add --yes to do it.")
        if not agrees(f"{effect} Take over?"):
            raise Conflict("Nothing was changed.")
    if client.session(session).state == "working":
        print("Waiting for its turn to end. Ctrl-C gives up.", file=sys.stderr)
        wait_for_state(client, session, ["idle", "blocked", "unknown"], None)
    client.request("POST", path, TakeOver(pid=process.pid))
