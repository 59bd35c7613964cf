"""The command that serves MCP."""

from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run
from roost.model.directing import ACCESS


def mcp_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--outside-access",
        choices=ACCESS,
        default="ask",
        help="the most that an agent outside Roost may give to a session (default: ask)",
    )

    def run(arguments: Namespace) -> None:
        from roost.mcp import caller, server, tools

        server.build(tools.Tools(*caller.find(arguments.outside_access))).run("stdio")

    return run
