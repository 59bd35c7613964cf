"""A new worktree's set-up on the command line: consent to a repository's command, and its live output."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from roost.cli.output import agrees, plain
from roost.cli.worktrees import worktrees_route
from roost.client import Client
from roost.model.errors import Invalid, RoostError
from roost.model.requests import Fork, NewSession
from roost.model.review import SetupProgress, WorktreeStart

_POLL_SECONDS = 0.25


def choose(client: Client, machine: str | None, request: NewSession, trusted: bool) -> None:
    """Put the repository's own command into the request, if the user agrees to that very text."""
    if trusted and (request.setup is not None or not request.worktree):
        raise Invalid("--trust-setup needs --worktree, and takes the place of --setup. Correct that.")
    if request.setup is not None or not request.worktree:
        return
    worktrees = worktrees_route(client, machine)
    start = client.call(WorktreeStart, "GET", f"{worktrees}/start", cwd=request.cwd)
    if trusted:
        if not start.offered:
            raise Invalid("The repository has no .roost-setup to trust. Leave out --trust-setup.")
        request.setup = start.offered
    elif start.offer_is_new:
        # Escaped and not dropped, so that nothing in it is hidden from whoever agrees to it.
        shown = "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in start.offered)
        print(f"The repository offers this set-up command, in .roost-setup:\n\n{shown}\n", file=sys.stderr)
        if sys.stdin.isatty():
            request.setup = start.offered if agrees("Run it, now and in later worktrees?") else start.setup
        else:
            print("It is not run. Add --trust-setup to run it.", file=sys.stderr)


@contextmanager
def showing_progress(client: Client, machine: str | None, request: NewSession | Fork) -> Iterator[None]:
    """Print what the set-up prints, while the block sends the request."""
    if not request.worktree:
        yield
        return
    worktrees = worktrees_route(client, machine)
    request.progress, done = os.urandom(8).hex(), threading.Event()

    def follow() -> None:
        after, is_last, ending = 0, False, "\n"
        while not is_last:
            is_last = done.wait(_POLL_SECONDS)
            with suppress(RoostError):  # the request itself says what is wrong
                part = client.call(
                    SetupProgress, "GET", f"{worktrees}/progress/{request.progress}", after=after
                )
                text, after = plain(part.output.replace("\r\n", "\n").replace("\r", "\n")), part.next
                print(text, end="", file=sys.stderr, flush=True)
                ending = text[-1:] or ending
        print(end="" if ending == "\n" else "\n", file=sys.stderr)

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        done.set()
        follower.join(5)
