"""Commands that search, import and export conversations."""

import os
import shutil
import sys
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from roost.cli.commands import Run, add_json, add_session
from roost.cli.filters import add_filters, chosen_filter
from roost.cli.output import age, cut, plain, print_json, print_table
from roost.client import Client, history
from roost.model.errors import Invalid, RoostError
from roost.model.history import Hit, Import
from roost.model.session import Session

_BAR_CELLS = 24
_CLEAR_LINE = "\r\x1b[K"


def search_command(parser: ArgumentParser) -> Run:
    parser.add_argument("text", metavar="TEXT", nargs="+", help="put -- before text that begins with a dash")
    parser.add_argument(
        "--limit", type=int, metavar="N", help="the newest N (default: 50, or all with --json)"
    )
    add_filters(parser)
    add_json(parser)

    def run(arguments: Namespace) -> None:
        if arguments.limit is not None and arguments.limit < 1:
            raise Invalid("--limit must be 1 or more.")
        limit = arguments.limit or (sys.maxsize if arguments.json else 50)
        hits: list[Hit] = []
        sessions: dict[str, Session] = {}
        for page in history.search(Client.local(), " ".join(arguments.text), chosen_filter(arguments)):
            hits += page.hits
            sessions |= page.sessions
            if len(hits) > limit:
                break
        if arguments.json:
            return print_json(hits[:limit])
        rows = [
            (h.session, age(h.at), cut(sessions[h.session].name, 28), "[undone] " * h.undone + h.snippet)
            for h in hits[:limit]
        ]
        print_table(("ID", "AGE", "NAME", "TEXT"), rows, "Nothing matches.")
        if len(hits) > limit:
            print("There are older matches. --limit shows more.")
        return None

    return run


def export_command(parser: ArgumentParser) -> Run:
    add_session(parser)
    return lambda arguments: print(plain(history.export(Client.local(), arguments.session)), end="")


def import_command(parser: ArgumentParser) -> Run:
    parser.add_argument("file", metavar="FILE", help="one transcript, as an agent wrote it")

    def run(arguments: Namespace) -> None:
        client, request = Client.local(), Import(os.path.abspath(arguments.file))
        with _Bar(client, request.job):
            session = history.import_file(client, request)
        if count := session.skipped_records:
            print(f"Skipped {count} damaged or unknown record{'s' * (count > 1)}.", file=sys.stderr)
        print(session.id)

    return run


class _Bar:
    """Draws a job's progress on standard error, if that is a terminal."""

    def __init__(self, client: Client, job: str) -> None:
        self._client, self._job = client, job
        self._drawing = threading.Lock()
        self._following = threading.Event()

    def __enter__(self) -> None:
        if sys.stderr.isatty():
            threading.Thread(target=self._follow, daemon=True).start()
            self._following.wait()

    def __exit__(self, *failure: object) -> None:
        self._drawing.acquire()  # for good
        if sys.stderr.isatty():
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def _follow(self) -> None:
        from roost.client.following import follow
        from roost.model.events import Progress

        with suppress(RoostError):  # the request itself reports it
            for event in follow(self._client):
                self._following.set()
                if isinstance(event, Progress) and event.job == self._job:
                    share = event.done / event.total
                    bar = ("#" * int(share * _BAR_CELLS)).ljust(_BAR_CELLS, "-")
                    line = cut(
                        f"[{bar}] {share:4.0%} {plain(event.label)}", shutil.get_terminal_size().columns - 1
                    )
                    with self._drawing:
                        print(_CLEAR_LINE, line, sep="", end="", file=sys.stderr, flush=True)
        self._following.set()
