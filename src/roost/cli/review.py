"""The command that shows a session's changes."""

from argparse import ArgumentParser, Namespace

from roost.cli.commands import Run, add_json, add_session
from roost.cli.output import plain, print_json
from roost.client import Client
from roost.client.transport import route
from roost.model.changes import ChangedFile, Changes


def changes_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        changes = Client.local().call(Changes, "GET", route("sessions", arguments.session, "changes"))
        if arguments.json:
            return print_json(changes)
        if not changes.files:
            print("Nothing has changed." if changes.repository else "Its folder is not in a git repository.")
        for file in changes.files:
            print(plain(f"{_heading(file)}\n{file.diff}"))
            if file.truncated:
                print("(The rest of this file is left out.)\n")
        return print("(More files are left out.)") if changes.more_files else None

    return run


def _heading(file: ChangedFile) -> str:
    name = f"{file.old_path} → {file.path}" if file.old_path else file.path
    facts = (file.status, file.mode, "binary" if file.binary else f"+{file.added} -{file.removed}")
    return f"{name} ({', '.join(filter(None, facts))})"
