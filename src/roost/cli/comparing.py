"""`roost new A,B`: one task for several agents."""

import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace

from roost.cli import setup
from roost.cli.output import plain
from roost.client import Client, machines
from roost.client.transport import route
from roost.model.errors import Invalid
from roost.model.launching import Comparison, Entrant, NewComparison
from roost.model.requests import NewSession


def start_comparison(client: Client, request: NewSession, arguments: Namespace) -> int:
    """Start the agents, and print the id of each that started. The status is 1 if one did not."""
    if not (request.worktree and request.prompt):
        raise Invalid("Several agents get one task, each in a worktree. Add --worktree and --prompt.")
    if request.args or request.model:
        raise Invalid("Agents differ in their arguments and models. Name a model as AGENT:MODEL.")
    machine, path = arguments.machine, "comparisons"
    if machine is not None and machines.find(client, machine).link != "local":
        request, path = replace(request, cwd=arguments.cwd or "~", env=None), route("machines", machine, path)
    setup.choose(client, machine, request, trusted=arguments.trust_setup)
    with ExitStack() as stack:
        agents = []
        for name, _, model in (word.strip().partition(":") for word in request.provider.split(",")):
            stack.enter_context(setup.showing_progress(client, machine, own := replace(request)))
            agents.append(Entrant(name, model or None, request.mode, own.progress))
        shared = {name: getattr(request, name) for name in ("env", "cwd", "prompt", "name", "base", "setup")}
        comparison = client.call(Comparison, "POST", path, NewComparison(agents=agents, **shared))
    for session in comparison.sessions:
        print(session.id)
    for failure in comparison.not_started:
        print(plain(f"roost: {failure.provider} did not start. {failure.error}"), file=sys.stderr)
    return 1 if comparison.not_started else 0
