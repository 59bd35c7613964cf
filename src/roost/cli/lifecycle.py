"""Commands that start, change, await and end sessions."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, get_args

from roost.cli import setup, times
from roost.cli.commands import Run, add_session
from roost.client import Client, machines
from roost.client.transport import route
from roost.model import wire
from roost.model.errors import Conflict, Invalid
from roost.model.requests import Fork, NewSession, Resume, SessionEdit
from roost.model.session import Session, State

_AUTO_CONTINUE: dict[str, bool | Literal["default"]] = {"on": True, "off": False, "default": "default"}


def add_launch_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "agent",
        metavar="AGENT",
        help="`roost providers` lists them; other options, and all after --, are for it",
    )
    parser.add_argument("--cwd", metavar="D", help="the folder to work in (default: this one)")
    parser.add_argument("--machine", metavar="M", help="start it on that machine; --cwd then defaults to ~")
    parser.add_argument("--name", metavar="N", help="a name for the session")
    parser.add_argument("--prompt", metavar="TEXT", help="its first message")
    parser.add_argument("--worktree", action="store_true", help="work in a new git worktree and branch")
    parser.add_argument("--base", metavar="REF", help="begin the worktree there, not at the current commit")
    parser.add_argument("--setup", metavar="COMMAND", help="run this in the worktree first, and remember it")
    parser.add_argument("--trust-setup", action="store_true", help="the same, with the text of .roost-setup")
    parser.set_defaults(takes_rest=True, starts_agent=True)


def new_session(arguments: Namespace) -> NewSession:
    return NewSession(
        provider=arguments.agent,
        cwd=os.path.abspath(os.path.expanduser(arguments.cwd or ".")),
        name=arguments.name,
        prompt=arguments.prompt,
        args=arguments.rest,
        worktree=arguments.worktree,
        base=arguments.base,
        setup=arguments.setup,
        env=shell_environment(),
    )


def start_session(client: Client, request: NewSession, arguments: Namespace) -> Session:
    is_far = arguments.machine is not None and machines.find(client, arguments.machine).link != "local"
    if is_far:
        request = replace(request, cwd=arguments.cwd or "~", env=None)
    setup.choose(client, arguments.machine, request, trusted=arguments.trust_setup)
    with setup.showing_progress(client, arguments.machine, request):
        return machines.start(client, arguments.machine, request) if is_far else client.start(request)


def shell_environment() -> dict[str, str]:
    """This process's environment, without variables that are not text, which JSON cannot carry."""
    return {
        name: value
        for name, value in os.environ.items()
        if wire.whole_characters(name + value) == name + value
    }


def new_command(parser: ArgumentParser) -> Run:
    add_launch_arguments(parser)
    parser.add_argument("--model", help="switch to this model before the first message")
    parser.add_argument("--mode", help="switch to this mode before the first message")
    parser.epilog = "With --worktree and --prompt, AGENT may be several to compare: A,B or A:MODEL,A:OTHER."

    def run(arguments: Namespace) -> int:
        request = replace(new_session(arguments), model=arguments.model, mode=arguments.mode)
        if "," in request.provider:
            from roost.cli.comparing import start_comparison

            return start_comparison(Client.local(), request, arguments)
        print(start_session(Client.local(), request, arguments).id)
        return 0

    return run


def _acting(parser: ArgumentParser, act: Callable[[Client, str], object]) -> Run:
    add_session(parser)

    def run(arguments: Namespace) -> None:
        act(Client.local(), arguments.session)

    return run


def interrupt_command(parser: ArgumentParser) -> Run:
    return _acting(parser, Client.interrupt)


def stop_command(parser: ArgumentParser) -> Run:
    return _acting(parser, Client.stop)


def delete_command(parser: ArgumentParser) -> Run:
    def delete(client: Client, reference: str) -> None:
        session = client.session(reference)
        client.delete(session.id)
        if not session.worktree:
            return
        machine = machines.find(client, session.machine)
        command = "roost worktrees" + (f" --machine {machine.id}" if machine.link != "local" else "")
        if machine.link != "local":
            print(f"`{command}` shows whether its worktree is kept or in the trash.", file=sys.stderr)
        elif os.path.isdir(session.worktree):
            print(f"Its worktree is kept. `{command}` says why.")
        else:
            print(
                f"Its worktree is in the trash. `{command} --restore {session.id}` undoes that.",
                file=sys.stderr,
            )

    return _acting(parser, delete)


def resume_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.add_argument("--restore", action="store_true", help="first bring its worktree back from the trash")
    when = parser.add_mutually_exclusive_group()
    when.add_argument(
        "--skip", action="store_true", help="leave an unfinished turn, and go on with the queue"
    )
    when.add_argument("--at-reset", action="store_true", help="not now, but when its usage limit ends")
    parser.add_argument("--take-over", action="store_true", help="first end its process outside Roost")
    parser.add_argument("--yes", action="store_true", help="take over without asking")

    def run(arguments: Namespace) -> None:
        client = Client.local()
        if arguments.take_over:
            from roost.cli.taking_over import take_over

            take_over(client, arguments.session, is_confirmed=arguments.yes)
            return
        if arguments.restore:
            client.request("POST", route("sessions", arguments.session, "worktree", "restore"))
        if not arguments.at_reset:
            client.resume(arguments.session, Resume(shell_environment(), skip=arguments.skip))
        elif plan := client.continue_at_reset(arguments.session).continuation:
            print(f"It continues at {times.shown(plan.at)}.")

    return run


def fork_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.add_argument(
        "--at", metavar="ITEM", help="keep only what came before this message of yours; files are not rewound"
    )
    parser.add_argument("--worktree", action="store_true", help="work in a new git worktree and branch")

    def run(arguments: Namespace) -> None:
        request = Fork(shell_environment(), at=arguments.at, worktree=arguments.worktree)
        client = Client.local()
        with setup.showing_progress(client, client.session(arguments.session).machine, request):
            forked = client.fork(arguments.session, request)
        print(forked.id)
        if arguments.at is not None:
            print("The conversation went back. Files are not rewound.", file=sys.stderr)

    return run


def set_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.add_argument("--name", help="an empty name goes back to the task's title")
    parser.add_argument("--model", help="one that `roost show` lists; for this session only")
    parser.add_argument("--mode", help="one that `roost show` lists; for this session only")
    parser.add_argument(
        "--auto-continue", choices=_AUTO_CONTINUE, help="after a limit, an outage or a reboot"
    )

    def run(arguments: Namespace) -> None:
        edit = SessionEdit(name=arguments.name, model=arguments.model, mode=arguments.mode)
        edit.auto_continue = _AUTO_CONTINUE.get(arguments.auto_continue)
        if edit == SessionEdit():
            raise Invalid("There is nothing to set. Give --name, --model, --mode or --auto-continue.")
        session = Client.local().edit(arguments.session, edit)
        if (edit.model and session.pending_model) or (edit.mode and session.pending_mode):
            print("It is pending, and applies when this turn ends.", file=sys.stderr)

    return run


def wait_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    parser.add_argument(
        "--state", action="append", required=True, choices=get_args(State), help="repeat for several"
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="fail after this long")

    def run(arguments: Namespace) -> None:
        from roost.client.following import wait_for_state

        client = Client.local()
        try:
            wait_for_state(client, arguments.session, arguments.state, arguments.timeout)
        except TimeoutError:
            state = client.session(arguments.session).state
            raise Conflict(f"Timed out: the session is {state}. `roost show` tells more.") from None

    return run
