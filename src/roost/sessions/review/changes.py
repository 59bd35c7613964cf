"""The differences between two snapshots of a checkout, as files and hunks. All of this blocks."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from roost.model.changes import ChangedFile, Changes, FileStatus, Side
from roost.model.errors import Invalid, TooLarge
from roost.sessions.review.origin import Origin
from roost.sessions.review.snapshots import (
    LARGEST_FILE,
    Snapshot,
    Store,
    passing_store,
    paths_within,
    root_of,
    text,
)

MOST_FILES = 1000
FILE_BYTES = 64 * 1024
TOTAL_BYTES = 1024 * 1024

_STATUSES: dict[str, FileStatus] = {"A": "added", "D": "deleted", "R": "renamed"}
_DIFF = (
    *("diff", "-z", "--raw", "--no-abbrev", "--numstat", "--patch", "--unified=3", "--find-renames", "-l400"),
    *("--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--ignore-submodules=dirty"),
)


@dataclass
class Comparison:
    """Two snapshots of one checkout, from which a diff or either side of a file can be read."""

    store: Store
    old: Snapshot
    new: Snapshot
    base: str | None = None
    branched_from: str | None = None

    def changes(self, paths: Sequence[str] = ()) -> Changes:
        """The files that differ, with their hunks. With `paths`, only those files, and more of each."""
        files = self._files(paths)
        is_crowded = set(self.old.left_out) != set(self.new.left_out)
        more_files = is_crowded or len(files) > MOST_FILES
        ranks = {path: rank for rank, path in enumerate(self.new.new)} if more_files else {}
        files = sorted(files, key=lambda file: (ranks.get(file.path, -1), file.path))[:MOST_FILES]
        room = TOTAL_BYTES
        for file in files:
            whole = file.diff.encode()
            shown = whole[: min(room if paths else FILE_BYTES, room)]
            if shown != whole:
                shown, file.truncated = shown[: shown.rfind(b"\n") + 1], True
            file.diff, room = shown.decode(), room - len(shown)
        return Changes(
            repository=text(os.fsencode(self.store.root)),
            base=self.base,
            branched_from=self.branched_from,
            files=files,
            more_files=more_files,
            skipped_filters=self.store.skipped_filters,
        )

    def content(self, path: str, side: Side) -> bytes:
        content = self.store.read(self.old if side == "old" else self.new, path)
        if len(content) > LARGEST_FILE:
            raise TooLarge(f"{path} is over {LARGEST_FILE // 2**20} MiB. Open it in an editor.")
        return content

    def _files(self, paths: Sequence[str]) -> list[ChangedFile]:
        files: list[ChangedFile] = []
        for prefix, old, new in self.store.pairs(self.old, self.new):
            if (within := paths_within(prefix, paths) if prefix else paths) is not None:
                files += _parse(self.store.git(prefix).run(*_DIFF, old, new, "--", *within), prefix)
        if not paths:
            repositories = {path for path in self.new.new if path.endswith("/")}.difference(self.old.new)
            files += [ChangedFile(path, "added", version=_version(path)) for path in repositories]
        unknown = {*self.old.left_out, *self.new.left_out}
        return [file for file in files if file.path not in unknown and file.old_path not in unknown]


def changes(folder: str, paths: Sequence[str] = (), trusted: Collection[str] = ()) -> Changes:
    """A checkout's differences from its base, new files included."""
    check_paths(paths)
    if (root := root_of(folder)) is None:
        return Changes(None)
    with passing_store(root, trusted) as store:
        return since_base(store, paths).changes(paths)


def since_base(store: Store, paths: Sequence[str] = ()) -> Comparison:
    """The files as they are now, against `HEAD` or the point where a worktree of Roost's branched."""
    origin = Origin.read(store.git())
    base = origin.fork_point(store.git()) if origin else store.head()
    now = store.take(paths)
    branched_from = (origin.parent or origin.commit[:7]) if origin else None
    return Comparison(store, store.of_commit(base, now), now, base, branched_from)


def check_paths(paths: Sequence[str]) -> None:
    if not all(path and "\0" not in path for path in paths):
        raise Invalid("A path is empty or has a null character. Give it as the list of changes does.")
    if any(path.startswith("/") or ".." in path.split("/") for path in paths):
        raise Invalid("A path leads outside the repository. Give it as the list of changes does.")


def _parse(output: bytes, prefix: str) -> list[ChangedFile]:
    """The files in git's diff, which lists them three times in one order: status, counts and patches."""
    listing, complete, patch = output.partition(b"\0\0")
    if output.strip(b"\0") and not complete:
        raise TooLarge("Too many files have changed to list them. Look with `git status`.")
    fields = iter(listing.split(b"\0"))
    files: list[ChangedFile] = []
    counted = 0
    for field in fields:
        if field.startswith(b":"):
            files.append(_file(field.decode(), (prefix + text(name) for name in fields)))
        elif field:
            added, removed, name = field.split(b"\t", 2)
            if not name:  # a rename, whose two names follow
                next(fields), next(fields)
            file, counted = files[counted], counted + 1
            file.binary = added == b"-"
            file.added, file.removed = (0, 0) if file.binary else (int(added), int(removed))
    patches = _hunks(patch)
    for file in files:
        hunks = next(patches, None)
        file.diff, file.truncated = text(hunks or b""), hunks is None
    return files


def _file(record: str, names: Iterator[str]) -> ChangedFile:
    old_mode, new_mode, _, _, letter = record[1:].split()
    status = _STATUSES.get(letter[0], "modified")
    old_path = next(names) if status == "renamed" else None
    path = next(names)
    mode = f"{old_mode} → {new_mode}" if status in ("modified", "renamed") and old_mode != new_mode else None
    return ChangedFile(path, status, old_path, mode=mode, version=_version(f"{record} {path}"))


def _version(change: str) -> str:
    return hashlib.sha256(change.encode()).hexdigest()[:16]


def _hunks(patch: bytes) -> Iterator[bytes]:
    """The hunks of each file in a patch. A file that became a link has two sections under one heading."""
    sections = re.split(rb"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]
    for _, same in groupby(sections, key=lambda section: section.partition(b"\n")[0]):
        yield b"".join(b"".join(section.partition(b"\n@@")[1:])[1:] for section in same)
