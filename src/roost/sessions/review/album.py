"""The snapshots of one conversation, on disk. All of this blocks."""

import gzip
import os
import secrets
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from roost.model import wire
from roost.model.errors import NotFound
from roost.model.timeline import Moment
from roost.sessions.review.git import GitError
from roost.sessions.review.snapshots import Snapshot, Store
from roost.system.files import private_folder, write_private

MOST_BYTES = 256 * 1024 * 1024
MOST_BYTES_IN_ALL = 2 * 1024 * 1024 * 1024
KEPT_DAYS = 30


@dataclass
class Page:
    """A snapshot, and how it differs from what came before."""

    root: bytes
    snapshot: Snapshot
    uncommitted: list[str]
    changed: dict[str, float]
    """When each file that differs from the page before was last written."""


class Album:
    """The folder that holds one conversation's snapshots and their git objects."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.objects = folder, folder / "objects"

    def store(self, root: Path, trusted: Collection[str]) -> Store:
        private_folder(self._folder.parent)
        return Store(root, private_folder(self.objects), trusted)

    def page(self, moment: Moment | None, root: Path) -> Page:
        with suppress(OSError, EOFError, wire.DecodeError):
            page = moment and wire.decode(gzip.decompress((self._folder / moment.name).read_bytes()), Page)
            if page and page.root == os.fsencode(root):
                return page
        raise NotFound("Roost has no snapshot of the files around that turn. Look at all changes instead.")

    def look(self, store: Store, previous: Moment | None) -> Page:
        """The files as they are now."""
        now = store.take()
        uncommitted = store.differing(store.of_commit(store.head(), now), now)
        try:
            paths = store.differing(self.page(previous, store.root).snapshot, now)
        except (NotFound, GitError):
            paths = uncommitted
        changed = {path: _written_at(store.root / path) for path in paths}
        return Page(os.fsencode(store.root), now, uncommitted, changed)

    def add(self, store: Store, previous: Moment | None) -> Moment:
        """Take a snapshot. If nothing has changed, it is `previous`, which then lasts until now."""
        began = time.time()
        page = self.look(store, previous)
        times = list(page.changed.values())
        try:
            earlier = self.page(previous, store.root)
            assert previous
            if replace(earlier, changed={}) == replace(page, changed={}):
                return replace(previous, until=began)
        except NotFound:  # what was committed a moment ago is not among the changed files
            times.append(_written_at(store.git().own_path("logs/HEAD")))
        content = gzip.compress(wire.encode(page), 1)
        name = f"{secrets.token_hex(8)}.json.gz"
        write_private(self._folder / name, content)
        since = max([*times, previous.until if previous else 0])
        return Moment(name, min(times, default=began), since, max(began, since))

    def keep_only(self, store: Store, moments: list[Moment]) -> None:
        snapshots = []
        for moment in moments:
            with suppress(NotFound):
                snapshots.append(self.page(moment, store.root).snapshot)
        for path in set(self._folder.glob("*.json.gz")) - {self._folder / moment.name for moment in moments}:
            path.unlink()
        store.keep_only(snapshots)

    def size(self) -> int:
        total = 0
        for path in self._folder.rglob("*"):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total


def sweep(folder: Path, albums: Collection[str], in_use: Collection[str]) -> None:
    """Erase those of these albums that are unused or old, or for which the newer ones leave no room."""
    room = MOST_BYTES_IN_ALL
    for path in sorted((folder / name for name in albums), key=_written_at, reverse=True):
        room -= Album(path).size() if path.name in in_use else 0
        if path.name not in in_use or room < 0 or time.time() - _written_at(path) > KEPT_DAYS * 86400:
            shutil.rmtree(path, ignore_errors=True)


def _written_at(path: Path) -> float:
    """When a file last changed, or else the folder that it went from. No program can set this time."""
    for each in (path, *path.parents):
        with suppress(OSError):
            return min(each.lstat().st_ctime, time.time())
    return time.time()
