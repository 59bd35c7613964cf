"""Shell completion. The shell calls `roost` for each Tab, and that never starts a daemon."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

import argcomplete
from argcomplete.completers import DirectoriesCompleter

from roost.cli.commands import COMMANDS, Run, declare
from roost.cli.output import plain
from roost.client import Client
from roost.model.errors import RoostError
from roost.system import daemon
from roost.system.home import Home

Choices = dict[str, str]
"""Each with its description."""


def completion_command(parser: ArgumentParser) -> Run:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"])
    parser.epilog = 'Put `eval "$(roost completion bash)"` in ~/.bashrc; for fish, pipe it to `source`.'

    def run(arguments: Namespace) -> None:
        print(argcomplete.shell_integration.shellcode(["roost"], shell=arguments.shell))

    return run


def complete() -> None:
    """Give the shell its completions, and exit."""
    completers = {"session": _sessions, "agent": _agents, "cwd": DirectoriesCompleter()}
    parser = ArgumentParser(prog="roost")
    commands = parser.add_subparsers()
    for name, (_, summary) in COMMANDS.items():
        declare(name, command := commands.add_parser(name, help=summary))
        for action in command._actions:
            if action.dest in completers:
                action.completer = completers[action.dest]  # type: ignore[attr-defined]
    argcomplete.autocomplete(parser, always_complete_options=False)


def _sessions(**_: object) -> Choices:
    with suppress(RoostError):
        sessions = Client.local().sessions() if daemon.running(Home.from_environment()) else []
        return {s.id: plain(f"{s.provider}, {s.state}: {s.name}") for s in sessions}
    return {}


def _agents(**_: object) -> Choices:
    from roost.providers import registry

    infos = (provider.info for provider in registry.load(Home.from_environment().path / "providers").values())
    return {info.name: info.title for info in infos if info.launchable}
