"""The commands that commit, merge, push or discard a session's work."""

import sys
from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json, add_session
from roost.cli.lifecycle import shell_environment
from roost.cli.output import plain, print_json
from roost.client import Client
from roost.client.transport import route
from roost.model.landing import Commit, GitRequest, Merge, Outcome, Push


def commit_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)
    parser.add_argument("-m", "--message", required=True, action="append", help="repeat for more paragraphs")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--path", action="append", help="only this, from the repository's root; repeatable")
    which.add_argument("--all", action="store_true", help="in your own checkout: also what you changed")

    def run(arguments: Namespace) -> int:
        outcome = _ask(
            arguments, "commit", Commit("\n\n".join(arguments.message), arguments.path, arguments.all)
        )
        if outcome.result == "nothing" and outcome.files:
            print("Name files with --path, or take every one with --all.", file=sys.stderr)
        return outcome.result != "done"

    return run


def merge_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)
    parser.add_argument("--squash", action="store_true", help="make one commit of it all")
    parser.add_argument("-m", "--message", help="for the merge or squash commit")
    parser.add_argument("--into", metavar="BRANCH", help="default: the one that its worktree began from")
    parser.add_argument("--hand-over", action="store_true", help="ask the agent to resolve any conflicts")

    def run(arguments: Namespace) -> int:
        request = Merge(arguments.squash, arguments.message, arguments.into, arguments.hand_over)
        outcome = _ask(arguments, "merge", request)
        if outcome.result == "conflict":
            print("Add --hand-over to ask the agent to resolve them.", file=sys.stderr)
        return outcome.result not in ("done", "nothing")

    return run


def push_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)
    parser.add_argument("--no-pr", action="store_true", help="open no pull request")
    return lambda arguments: _ask(arguments, "push", Push(not arguments.no_pr)).result != "done"


def discard_command(parser: ArgumentParser) -> Run:
    add_session(parser)

    def run(arguments: Namespace) -> None:
        client = Client.local()
        session = client.session(arguments.session).id
        client.request("POST", route("sessions", session, "discard"))
        print(
            f"Its worktree is in the trash. `roost resume {session} --restore` undoes that.", file=sys.stderr
        )

    return run


def _ask(arguments: Namespace, action: str, request: GitRequest) -> Outcome:
    request.env = shell_environment()
    outcome = Client.local().call(Outcome, "POST", route("sessions", arguments.session, action), request)
    if arguments.json:
        print_json(outcome)
        return outcome
    if outcome.output:
        print(plain(outcome.output), file=sys.stderr)
    lines = [outcome.text, *(f"  {file}" for file in outcome.files), *filter(None, [outcome.url])]
    is_fine = outcome.result == "done" or (outcome.result, action) == ("nothing", "merge")
    print(plain("\n".join(lines)), file=sys.stdout if is_fine else sys.stderr)
    return outcome
