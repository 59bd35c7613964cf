"""Commands that send messages and manage the queue."""

import os
import sys
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json, add_session
from roost.cli.output import plain, print_json, print_table
from roost.client import Client
from roost.model import limits
from roost.model.errors import Conflict
from roost.model.outbox import checked_text
from roost.model.requests import NewMessage


def send_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.add_argument("text", metavar="TEXT", help="the message; - reads standard input")
    parser.add_argument(
        "--now", action="store_true", help="hand it to the running turn, without interrupting"
    )
    parser.add_argument("--wait", action="store_true", help="print the reply instead of the message's id")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="with --wait: fail after this long")

    def run(arguments: Namespace) -> None:
        text = _standard_input() if arguments.text == "-" else arguments.text
        request = NewMessage(checked_text(text), id=os.urandom(6).hex(), now=arguments.now)
        client = Client.local()
        if not arguments.wait:
            return print(client.send(arguments.session, request).id)
        from roost.client.following import send_and_wait

        try:
            return print(plain(send_and_wait(client, arguments.session, request, arguments.timeout)))
        except TimeoutError:
            raise Conflict(f"Timed out, but message {request.id} stands. `roost show` tells more.") from None

    return run


def _standard_input() -> str:
    with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as file:
        return file.read(limits.MESSAGE_BYTES + 2).removesuffix("\n")


def queue_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--cancel", metavar="MSG", help="cancel or drop a message")
    action.add_argument("--now", metavar="MSG", help="hand a message to the running turn")
    action.add_argument("--retry", metavar="MSG", help="send an unconfirmed or failed message again")
    action.add_argument("--resume", action="store_true", help="resume a paused queue")

    def run(arguments: Namespace) -> None:
        client, session = Client.local(), arguments.session
        if arguments.cancel is not None:
            client.cancel(session, arguments.cancel)
        elif arguments.now is not None:
            client.send_now(session, arguments.now)
        elif arguments.retry is not None:
            client.retry(session, arguments.retry)
        elif arguments.resume:
            client.resume_queue(session)
        messages = client.queue(session)
        if arguments.json:
            return print_json(messages)
        rows = [(m.id, m.status, m.text[:200]) for m in messages]
        print_table(("ID", "STATUS", "TEXT"), rows, "Nothing waits.")
        notes = [f"{message.id}: {message.problem}" for message in messages if message.problem]
        if hold := client.session(session).hold:
            notes.append(hold.text)
        return print("", *map(plain, notes), sep="\n") if notes else None

    return run
