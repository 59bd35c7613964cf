"""The command that lists and mends hosted runtimes."""

from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json
from roost.cli.output import age, print_json, print_table
from roost.client import Client
from roost.client.transport import route
from roost.model.runtime import HostedRuntime

_HEADING = ("ID", "STATE", "AGENT", "HOLDER", "PID", "MEMORY", "UP", "NAME")


def runtimes_command(parser: ArgumentParser) -> Run:
    add_json(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--recover", metavar="ID", help="take up a detached runtime as the same chat")
    action.add_argument("--stop", metavar="ID", help="end a runtime, even one that does not answer")
    action.add_argument("--prune", action="store_true", help="remove what dead runtimes left")

    def run(arguments: Namespace) -> None:
        client = Client.local()
        if arguments.recover is not None:
            client.request("POST", route("runtimes", arguments.recover, "recover"))
        elif arguments.stop is not None:
            client.request("POST", route("runtimes", arguments.stop, "stop"))
        elif arguments.prune:
            client.request("POST", "runtimes/prune")
        runtimes = client.call(list[HostedRuntime], "GET", "runtimes")
        if arguments.json:
            return print_json(runtimes)
        return print_table(_HEADING, list(map(_row, runtimes)), "No runtime is hosted here.")

    return run


def _row(runtime: HostedRuntime) -> list[str]:
    facts = (
        runtime.provider,
        runtime.holder_pid,
        runtime.pid,
        runtime.memory and f"{runtime.memory / 1e6:.0f} MB",
        runtime.started_at and age(runtime.started_at),
    )
    return [runtime.session, runtime.state, *(str(fact or "-") for fact in facts), runtime.name]
