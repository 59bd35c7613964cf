"""`roost run` and `roost attach`: this terminal as a viewer of a hosted one.

The main thread reads keys and signals (`attachment`), and a second one shows output and reconnects
(`connection`). Bytes pass through as they are; `display` only follows them far enough to leave the
terminal as it found it (`modes`). A third thread tells the terminal the agent's state (`pane`).
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from roost.cli.attach.attachment import attach
from roost.cli.attach.display import own_size
from roost.cli.commands import Run, add_session
from roost.cli.lifecycle import add_launch_arguments, new_session, start_session
from roost.client import Client
from roost.model.errors import Conflict
from roost.model.session import Session

_EPILOG = (
    "Ctrl-\\ detaches and leaves the agent running, as closing the terminal does. So does Ctrl-Z, until `fg`."
)


def run_command(parser: ArgumentParser) -> Run:
    add_launch_arguments(parser)
    parser.epilog = _EPILOG

    def run(arguments: Namespace) -> int:
        client, request = Client.local(), new_session(arguments)
        request.cols, request.rows = own_size() or (request.cols, request.rows)
        request.attach = True
        session = start_session(client, request, arguments)
        if "terminal" not in session.capabilities:
            print(session.id)
            print(f"roost: It is running, but has no terminal. {_instead(session)}", file=sys.stderr)
            return 0
        return attach(client, session, launched=True)

    return run


def attach_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.epilog = _EPILOG

    def run(arguments: Namespace) -> int:
        client = Client.local()
        session = client.session(arguments.session)
        if session.id == os.environ.get("ROOST_SESSION"):
            raise Conflict("This is that session's own terminal. Attach from another one.")
        if "terminal" not in session.capabilities:
            raise Conflict(f"This session has no terminal to attach to. {_instead(session)}")
        if session.state == "ended":
            raise Conflict(f"This session has ended. `roost resume {session.id}` continues it.")
        return attach(client, session, launched=False)

    return run


def _instead(session: Session) -> str:
    return f"Follow it in the dashboard, or with `roost log {session.id}`."
