"""Commands that send messages and manage the queue."""

import os
import sys
import time
from argparse import ArgumentParser, Namespace

from roost.cli import times
from roost.cli.commands import Run, add_json, add_session
from roost.cli.output import plain, print_json, print_table
from roost.client import Client
from roost.model import limits
from roost.model.errors import Conflict, Invalid, TooLarge
from roost.model.message import Message
from roost.model.outbox import checked_text
from roost.model.requests import NewMessage


def send_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.add_argument("text", metavar="TEXT", help="the message; - reads standard input")
    parser.add_argument(
        "--now", action="store_true", help="hand it to the running turn, without interrupting"
    )
    parser.add_argument(
        "--attach", action="append", default=[], metavar="FILE", help="an image or any other file; repeatable"
    )
    parser.add_argument("--instead-of", metavar="ITEM", help="first go back to before this message of yours")
    parser.add_argument("--at", metavar="WHEN", help="send it then: 03:00, '2027-01-31 03:00', 90m or 15s")
    parser.add_argument("--wait", action="store_true", help="print the reply instead of the message's id")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="with --wait: fail after this long")

    def run(arguments: Namespace) -> None:
        text = _standard_input() if arguments.text == "-" else arguments.text
        checked_text(text, has_attachments=bool(arguments.attach))
        at = None if arguments.at is None else times.coming(arguments.at, time.time())
        files = [(os.path.basename(path), _content(path)) for path in arguments.attach]
        client = Client.local()
        attachments = [client.attach(arguments.session, name, content) for name, content in files]
        request = NewMessage(text, os.urandom(6).hex(), arguments.now, attachments, arguments.instead_of, at)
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


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(limits.UPLOAD_BYTES + 1)
    except OSError as error:
        raise Invalid(f"{path} cannot be attached ({error.strerror}). Nothing was sent.") from error
    if len(content) > limits.UPLOAD_BYTES:
        raise TooLarge(
            f"{path} is over {limits.UPLOAD_BYTES // 2**20} MiB. Name its path in the text instead."
        )
    return content


def commands_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        commands = Client.local().commands(arguments.session)
        if arguments.json:
            return print_json(commands)
        rows = [(f"/{command.name}", command.description) for command in commands]
        return print_table(("COMMAND", "DESCRIPTION"), rows, "This agent has none.")

    return run


def _status(message: Message) -> str:
    return (
        f"at {times.shown(message.at)}" if message.at and not message.is_due(time.time()) else message.status
    )


def queue_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--cancel", metavar="MSG", help="cancel or drop a message")
    action.add_argument("--now", metavar="MSG", help="hand a message to the running turn")
    action.add_argument("--retry", metavar="MSG", help="send an unconfirmed or failed message again")
    action.add_argument("--resume", action="store_true", help="continue an unfinished turn, then the queue")
    action.add_argument("--cancel-continue", action="store_true", help="drop the plan to continue later")
    parser.add_argument("--skip", action="store_true", help="resume, and leave an unfinished turn as it is")

    def run(arguments: Namespace) -> None:
        client, session = Client.local(), arguments.session
        if arguments.cancel is not None:
            client.cancel(session, arguments.cancel)
        elif arguments.now is not None:
            client.send_now(session, arguments.now)
        elif arguments.retry is not None:
            client.retry(session, arguments.retry)
        elif arguments.cancel_continue:
            client.cancel_continuation(session)
        elif arguments.resume or arguments.skip:
            client.resume_queue(session, skip=arguments.skip)
        messages = client.queue(session)
        if arguments.json:
            return print_json(messages)
        rows = [(m.id, _status(m), m.text[:200]) for m in messages]
        print_table(("ID", "STATUS", "TEXT"), rows, "Nothing waits.")
        notes = [f"{message.id}: {message.problem}" for message in messages if message.problem]
        if hold := client.session(session).hold:
            notes.append(hold.text)
        return print("", *map(plain, notes), sep="\n") if notes else None

    return run
