"""A checkout's differences from its base, new files included."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from roost.model.changes import ChangedFile, Changes, FileStatus
from roost.model.errors import Invalid, NotFound, TooLarge
from roost.sessions.review.git import Git, GitError
from roost.sessions.review.origin import Origin

MOST_FILES = 1000
FILE_BYTES = 64 * 1024
TOTAL_BYTES = 1024 * 1024

_STATUSES: dict[str, FileStatus] = {"A": "added", "D": "deleted", "R": "renamed"}
_SETTINGS = {
    "core.bigFileThreshold": "4m",
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "diff.autoRefreshIndex": "true",
    "diff.suppressBlankEmpty": "false",
}
_DIFF = (
    *("diff", "-z", "--raw", "--numstat", "--patch", "--unified=3", "--find-renames", "-l400"),
    *("--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--ignore-submodules=dirty"),
)


def changes(folder: str, paths: Sequence[str] = ()) -> Changes:
    """With `paths`, only those files, and more of each."""
    if not os.path.isdir(folder):
        raise NotFound(f"The folder {folder!r} no longer exists, so it has no changes to show.")
    if not all(path and "\0" not in path for path in paths):
        raise Invalid("A path is empty or has a null character. Give it as the list of changes does.")
    git = Git.looking(Path(folder))
    root = git.root()
    if root is None:
        return Changes(None)
    git = Git(root, git.env).configured(_SETTINGS)
    origin = Origin.read(git)
    base = origin.fork_point(git) if origin else git.optional("rev-parse", "--verify", "HEAD")
    others = git.run("ls-files", "-z", "--others", "--exclude-standard", "--", *paths).split(b"\0")[:-1]
    new = others[:MOST_FILES]
    with _scratch_index(git) as scratch:
        _intend_to_add(scratch, [name for name in new if not name.endswith(b"/")])
        against = base or git.line("hash-object", "-t", "tree", os.devnull)
        files = _parse(scratch.run(*_DIFF, against, "--", *paths), TOTAL_BYTES if paths else FILE_BYTES)
    files += [ChangedFile(_text(name), "added") for name in new if name.endswith(b"/")]  # inner repositories
    return Changes(
        repository=_text(os.fsencode(root)),
        base=base,
        branched_from=(origin.parent or origin.commit[:7]) if origin else None,
        files=files[:MOST_FILES],
        more_files=max(len(files), len(others)) > MOST_FILES,
    )


@contextmanager
def _scratch_index(git: Git) -> Iterator[Git]:
    """A git whose index is a copy, and whose new objects are thrown away."""
    with tempfile.TemporaryDirectory(prefix="roost-") as name:
        index, objects = Path(name, "index"), Path(name, "objects")
        with suppress(FileNotFoundError):
            shutil.copy2(git.own_path("index"), index)  # git tells a just-edited file by the index's time
        (objects / "info").mkdir(parents=True)
        (objects / "info/alternates").write_bytes(os.fsencode(git.own_path("objects")))
        yield git.using({"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(objects)})


def _intend_to_add(git: Git, names: list[bytes]) -> None:
    def add() -> None:
        from_input = ("--pathspec-from-file=-", "--pathspec-file-nul")
        if there := [name for name in names if os.path.lexists(git.folder / os.fsdecode(name))]:
            git.run("add", "--intent-to-add", *from_input, given=b"\0".join(there))

    try:
        add()
    except GitError:  # the agent is at work, and one may just have gone
        add()


def _parse(output: bytes, file_bytes: int) -> list[ChangedFile]:
    """Git lists the files three times in one order: their status, their counts, and their patches."""
    listing, complete, patch = output.partition(b"\0\0")
    if output.strip(b"\0") and not complete:
        raise TooLarge("Too many files have changed to list them. Look with `git status`.")
    fields = iter(listing.split(b"\0"))
    files: list[ChangedFile] = []
    counted = 0
    for field in fields:
        if field.startswith(b":"):
            files.append(_file(field.decode(), fields))
        elif field:
            added, removed, name = field.split(b"\t", 2)
            if not name:  # a rename, whose two names follow
                next(fields), next(fields)
            file, counted = files[counted], counted + 1
            file.binary = added == b"-"
            file.added, file.removed = (0, 0) if file.binary else (int(added), int(removed))
    room, patches = TOTAL_BYTES, _hunks(patch)
    for file in files[:MOST_FILES]:
        hunks = next(patches, None)
        shown = (hunks or b"")[: min(file_bytes, room)]
        file.diff, file.truncated = _text(shown), shown != hunks
        room -= len(shown)
    return files


def _file(record: str, names: Iterator[bytes]) -> ChangedFile:
    old_mode, new_mode, _, _, letter = record[1:].split()
    status = _STATUSES.get(letter[0], "modified")
    old_path = _text(next(names)) if status == "renamed" else None
    mode_changed = status in ("modified", "renamed") and old_mode != new_mode
    return ChangedFile(
        _text(next(names)), status, old_path, mode=f"{old_mode} → {new_mode}" if mode_changed else None
    )


def _hunks(patch: bytes) -> Iterator[bytes]:
    """One for each file. A file that became a link has two sections, under the same heading."""
    sections = re.split(rb"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]
    for _, same in groupby(sections, key=lambda section: section.partition(b"\n")[0]):
        yield b"".join(b"".join(section.partition(b"\n@@")[1:])[1:] for section in same)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
