"""Finds the files of a session's folder by a part of their path, for `@` in the composer."""

import asyncio
import heapq
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from roost.sessions.review.git import Git, GitError

_MOST_FILES = 500_000
_MOST_WALKED = 100_000
_MOST_FOUND = 30
_KEPT_SECONDS = 10.0  # long enough for the keystrokes of one mention


class Mentions:
    """Searches a folder's paths, and keeps its listing for the keystrokes that follow."""

    def __init__(self) -> None:
        self._listings: dict[str, asyncio.Future[list[str]]] = {}

    async def find(self, folder: str, query: str) -> list[str]:
        """Paths below the folder, best first."""
        if (listing := self._listings.get(folder)) is None:
            loop = asyncio.get_running_loop()
            listing = self._listings[folder] = loop.run_in_executor(None, _paths, Path(folder))
            listing.add_done_callback(lambda _: loop.call_later(_KEPT_SECONDS, self._listings.pop, folder))
        return await asyncio.to_thread(best_matches, await asyncio.shield(listing), query)


def best_matches(paths: list[str], query: str) -> list[str]:
    """The paths with the query's characters in order. A file's own name counts most, then a short path."""
    query = query.lower().removeprefix("./")
    # Each step skips only what it is not looking for, so that no path makes the search go back.
    in_order = re.compile("".join(f"[^{re.escape(char)}]*+{re.escape(char)}" for char in query)).match

    def ranked() -> Iterator[tuple[int, bool, int, str]]:
        for path in paths:
            if query in (folded := path.lower()):
                name = folded.rpartition("/")[2]
                yield 2 - name.startswith(query) - (query in name), path[0] == ".", len(path), path
            elif in_order(folded):
                yield 3, path[0] == ".", len(path), path

    return [match[-1] for match in heapq.nsmallest(_MOST_FOUND, ranked())]


def _paths(folder: Path) -> list[str]:
    """A folder's files: those that git does not ignore or, outside a repository, not in a hidden folder."""
    paths: list[str] = []
    with suppress(GitError):
        git = Git.looking(folder)
        tracked = git.run("ls-files", "-z", "--recurse-submodules")
        listed = tracked + git.run("ls-files", "-z", "--others", "--exclude-standard")
        gone = set(os.fsdecode(git.run("ls-files", "-z", "--deleted")).split("\0"))
        paths = [path for path in dict.fromkeys(os.fsdecode(listed).split("\0")[:-1]) if path not in gone]
    return [
        path for path in paths[:_MOST_FILES] or islice(_walked(folder), _MOST_WALKED) if path.isprintable()
    ]


def _walked(folder: Path) -> Iterator[str]:
    """The files below a folder, level by level, so that a bound cuts off the deepest."""
    prefixes = [""]
    for prefix in prefixes:
        with suppress(OSError), os.scandir(folder / prefix) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield prefix + entry.name
                elif entry.name[0] != "." and entry.name != "node_modules" and len(prefixes) < _MOST_WALKED:
                    prefixes.append(f"{prefix}{entry.name}/")
