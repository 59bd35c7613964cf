"""The list of commands.

A command `NAME` in a module is the function `NAME_command(parser)`: it declares its arguments and
returns the function that runs it. Whatever follows `--` is in `arguments.rest`.
"""

import argparse
from collections.abc import Callable
from importlib import import_module
from typing import NoReturn

from roost import __version__
from roost.model.errors import Invalid

Run = Callable[[argparse.Namespace], int | None]

COMMANDS = {
    "open": ("daemon", "Start the daemon if needed, and open the dashboard (the default)"),
    "serve": ("daemon", "Run the daemon in the foreground"),
    "status": ("daemon", "Say whether the daemon is running"),
    "token": ("daemon", "Print the API token"),
    "shutdown": ("daemon", "Stop the daemon; agents keep running"),
    "run": ("attach", "Start an agent in this terminal"),
    "attach": ("attach", "Attach this terminal to a session"),
    "new": ("lifecycle", "Start an agent without attaching, and print its id"),
    "ls": ("reading", "List sessions"),
    "show": ("reading", "Show one session"),
    "log": ("reading", "Print a session's transcript"),
    "search": ("history", "Search every conversation"),
    "import": ("history", "Read an agent's transcript into history, and print its id"),
    "export": ("history", "Print a conversation as Markdown"),
    "screen": ("reading", "Print a session's terminal as plain text"),
    "send": ("messages", "Queue a message"),
    "queue": ("messages", "List, cancel or hurry a session's undelivered messages"),
    "commands": ("messages", "List the commands and skills of a session's agent"),
    "approve": ("approvals", "Allow what a session asks"),
    "deny": ("approvals", "Deny what a session asks"),
    "answer": ("approvals", "Answer a session's question, or pick one of its choices"),
    "wait": ("lifecycle", "Wait until a session is in a state"),
    "interrupt": ("lifecycle", "End a session's turn"),
    "stop": ("lifecycle", "End a session's agent"),
    "resume": ("lifecycle", "Continue a session that ended, or whose turn was cut short"),
    "fork": ("lifecycle", "Continue a copy of a conversation, and print its id"),
    "set": ("lifecycle", "Change a session's name, model or mode"),
    "delete": ("lifecycle", "Delete an ended session from Roost"),
    "inbox": ("reading", "List what needs you"),
    "usage": ("usage", "List the tokens that agents have used, and their estimated cost"),
    "changes": ("review", "Print a session's git diff, new files included"),
    "commit": ("landing", "Commit a session's work"),
    "merge": ("landing", "Merge a session's worktree into the branch that it began from"),
    "push": ("landing", "Push a session's branch, and open a pull request"),
    "discard": ("landing", "Stop a session, and move its worktree to the trash"),
    "comment": ("review", "Comment on a line of a session's changes, list the comments, or send them"),
    "worktrees": ("worktrees", "List, remove or restore the git worktrees that Roost made"),
    "runtimes": ("runtimes", "List, recover, stop or prune hosted runtimes"),
    "ide": ("ide", "Launch an IDE with its debug port, name one that has it open, or list them"),
    "machine": ("machines", "List machines, add one over SSH, or join a NATS fleet"),
    "mcp": ("mcp", "Serve MCP on stdio, so that an agent can direct other agents"),
    "providers": ("providers", "List the agents that Roost can host, and what each can do"),
    "doctor": ("providers", "Check the set-up, and say what to do about each problem"),
    "pair": ("devices", "Let a phone in, and show a QR code that signs it in"),
    "devices": ("devices", "List or revoke the devices that are signed in"),
    "service": ("service", "Run the daemon as a systemd or launchd service"),
    "shell-init": ("shell_init", "Print the script that makes an agent's own command start a session"),
    "completion": ("completion", "Print the script that completes commands in a shell"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Invalid(f"{message}. See `{self.prog} --help`.")


def build(name: str) -> tuple[Parser, Run]:
    parser = Parser(prog=f"roost {name}", description=COMMANDS[name][1], allow_abbrev=False)
    return parser, declare(name, parser)


def declare(name: str, parser: argparse.ArgumentParser) -> Run:
    module = import_module(f"roost.cli.{COMMANDS[name][0]}")
    run: Run = getattr(module, f"{name.replace('-', '_')}_command")(parser)
    return run


def parse(argv: list[str]) -> tuple[Run, argparse.Namespace]:
    if argv[:1] in (["-h"], ["--help"], ["help"], ["--version"]):
        print(f"roost {__version__}" if argv[0] == "--version" else _overview())
        raise SystemExit
    name, *given = argv if argv and not argv[0].startswith("-") else ["open", *argv]
    if name not in COMMANDS:
        raise Invalid(f"There is no command {name!r}. `roost --help` lists them.")
    parser, run = build(name)
    rest: list[str] = []
    if parser.get_default("takes_rest") and "--" in given:
        given, rest = given[: given.index("--")], given[given.index("--") + 1 :]
    if parser.get_default("starts_agent"):
        from roost.cli.agent_arguments import separated

        given, passed = separated(parser, given)
        rest = [*passed, *rest]
    return run, parser.parse_args(given, argparse.Namespace(rest=rest))


def add_session(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "session", metavar="ID", type=_reference, help="a session's id, a unique prefix of it, or its name"
    )


def _reference(text: str) -> str:
    if not text.strip():
        raise Invalid("The session's id is empty. `roost ls` lists them.")
    if "/" in text:  # a name that cannot be part of a route
        from roost.client import Client

        return Client.local().id_of(text)
    return text


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _overview() -> str:
    lines = [f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(["usage: roost [COMMAND] ...", "", *lines, "", "`roost COMMAND --help` tells more."])
