"""A checkout's files at one moment, as git trees in an object store of Roost's own.

The store borrows the repository's objects, so it holds only what is not committed. All of this blocks.
"""

import math
import os
import re
import shutil
import stat
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from roost.model.errors import NotFound
from roost.sessions.review.git import Git, GitError

MOST_NEW_FILES = 1000
LARGEST_FILE = 4 * 1024 * 1024
MOST_BYTES = 64 * 1024 * 1024

_LINK = b"160000"
# In a home folder that is a repository, these hold keys, caches, agents' records and Roost's own files.
_PRIVATE = ("--exclude=/.*", "--exclude=/Library/")
_SETTINGS = {
    "core.bigFileThreshold": str(LARGEST_FILE),
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "index.sparse": "false",
    "diff.autoRefreshIndex": "true",
    "diff.suppressBlankEmpty": "false",
}


@dataclass
class Snapshot:
    """The git trees of a checkout and its submodules at one moment, and its untracked files."""

    trees: dict[str, str] = field(default_factory=dict)
    """A tree or a commit for the checkout, under "", and for each submodule, under `PATH/`."""
    new: list[str] = field(default_factory=list)
    """The untracked files, those least lost in a crowd first. A repository among them is `PATH/`."""

    @property
    def left_out(self) -> list[str]:
        """The untracked files that are not in its trees."""
        return self.new[MOST_NEW_FILES:]


class Store:
    """Takes and reads snapshots of one checkout."""

    def __init__(self, root: Path, objects: Path, trusted: Collection[str]) -> None:
        self.root, self.objects, self._trusted = root, objects, trusted
        self._gits: dict[str, Git] = {}
        self._borrowed: dict[str, Path] = {}
        self._room = 0

    def git(self, prefix: str = "") -> Git:
        """The git of the checkout or of one of its submodules, which writes only to this store."""
        if prefix not in self._gits:
            git = Git.looking(self.root / prefix, self._trusted).configured(_SETTINGS)
            self._borrowed[prefix] = git.own_path("objects").resolve()
            quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(self._borrowed[prefix]))
            self._gits[prefix] = git.using(
                {"GIT_OBJECT_DIRECTORY": str(self.objects), "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{quoted}"'}
            )
        return self._gits[prefix]

    @property
    def repository(self) -> Path:
        """The repository's own objects, which all its worktrees share. Known once `git` has been used."""
        return self._borrowed[""]

    @property
    def skipped_filters(self) -> list[str]:
        return sorted({name for git in self._gits.values() for name in git.skipped_filters})

    def take(self, paths: Sequence[str] = ()) -> Snapshot:
        """The files as they are now. With `paths`, only those are looked at."""
        try:
            return self._take(paths)
        except GitError:  # the agent is at work, and a file may just have gone
            return self._take(paths)

    def of_commit(self, commit: str | None, like: Snapshot) -> Snapshot:
        """What a commit holds, with the submodules that `like` has. None stands for no files."""
        trees = {"": commit or self._empty_tree("")}
        for prefix in sorted(like.trees)[1:]:
            outer = max((other for other in trees if prefix.startswith(other)), key=len)
            linked = self.git(outer).optional("rev-parse", f"{trees[outer]}:{prefix[len(outer) : -1]}")
            known = linked and self.git(prefix).optional("rev-parse", "--verify", f"{linked}^{{commit}}")
            trees[prefix] = known or self.head(prefix) or self._empty_tree(prefix)
        return Snapshot(trees)

    def head(self, prefix: str = "") -> str | None:
        return self.git(prefix).optional("rev-parse", "--verify", "HEAD")

    def own_programs(self, prefix: str = "") -> list[str]:
        """What the configurations of the repository and of its submodules name, to be trusted from now on."""
        inner = (program for each in self._submodules(prefix) for program in self.own_programs(each))
        return [*self.git(prefix).own_programs(), *inner]

    def pairs(self, old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str, str]]:
        """The checkout and each submodule that differs, with its two trees."""
        for prefix, tree in sorted(new.trees.items()):
            if old.trees.get(prefix, tree) != tree and self._is_checked_out(prefix):
                yield prefix, old.trees[prefix], tree

    def differing(self, old: Snapshot, new: Snapshot) -> list[str]:
        """The paths of the files that differ. A renamed file gives both."""
        unknown = {*old.left_out, *new.left_out}
        paths = (
            prefix + text(name)
            for prefix, *trees in self.pairs(old, new)
            for name in _fields(self.git(prefix).run("diff-tree", "-r", "-z", "--name-only", *trees))
        )
        return [path for path in paths if path not in unknown]

    def read(self, snapshot: Snapshot, path: str) -> bytes:
        """A file's content. For a link that is where it points, so nothing outside is ever read."""
        prefix = max((prefix for prefix in snapshot.trees if path.startswith(prefix)), key=len)
        try:
            return self.git(prefix).run("cat-file", "blob", f"{snapshot.trees[prefix]}:{path[len(prefix) :]}")
        except GitError:
            raise NotFound(f"There is no file {path!r} on that side of the changes.") from None

    def keep_only(self, snapshots: Collection[Snapshot]) -> None:
        """Erase the objects that none of these needs."""
        needed: set[bytes] = set()
        for prefix in filter(self._is_checked_out, {prefix for each in snapshots for prefix in each.trees}):
            trees = "".join(f"{each.trees[prefix]}\n" for each in snapshots if prefix in each.trees)
            listing = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
            needed.update(self.git(prefix).run("rev-list", *listing, given=trees.encode()).split())
        for path in self.objects.glob("??/*"):
            if f"{path.parent.name}{path.name}".encode() not in needed:
                path.unlink()

    def _take(self, paths: Sequence[str]) -> Snapshot:
        prefixes, wanted = [""], {"": list(paths)}
        new: dict[str, tuple[str, bytes]] = {}
        for prefix in prefixes:
            git = self.git(prefix)
            private = _PRIVATE if git.folder == Path.home().resolve() else ()
            others = git.run(
                "ls-files", "-z", "--others", "--exclude-standard", *private, "--", *wanted[prefix]
            )
            new |= {prefix + text(name): (prefix, name) for name in _fields(others)}
            for inner in self._submodules(prefix):
                if (within := paths_within(inner, paths)) is not None:
                    prefixes.append(inner)
                    wanted[inner] = within
        snapshot, self._room = Snapshot(new=least_crowded_first(new)), MOST_BYTES
        kept = [new[path] for path in snapshot.new[:MOST_NEW_FILES] if not path.endswith("/")]
        for prefix in prefixes:
            names = [name for its, name in kept if its == prefix]
            snapshot.trees[prefix] = self._write_tree(self.git(prefix), wanted[prefix], names)
        return snapshot

    def _submodules(self, prefix: str) -> list[str]:
        if not (self.root / prefix / ".gitmodules").exists():
            return []
        entries = _fields(self.git(prefix).run("ls-files", "-z", "--stage"))
        names = {entry.partition(b"\t")[2] for entry in entries if entry.startswith(_LINK)}
        return [inner for name in sorted(names) if self._is_checked_out(inner := f"{prefix}{text(name)}/")]

    def _is_checked_out(self, prefix: str) -> bool:
        folder = self.root / prefix
        return (folder / ".git").exists() and folder.resolve() == folder

    def _write_tree(self, git: Git, paths: list[str], new: list[bytes]) -> str:
        with tempfile.TemporaryDirectory(prefix="roost-") as scratch:
            index = Path(scratch, "index")
            with suppress(FileNotFoundError):  # with its time, by which git tells a just-edited file
                shutil.copy2(git.own_path("index"), index)
            git = git.using({"GIT_INDEX_FILE": str(index)})
            edits = ("diff", "-z", "--name-status", "--no-renames", "--ignore-submodules=dirty")
            listed = _fields(git.run(*edits, "--", *paths))
            letters = dict(zip(listed[1::2], listed[::2], strict=True)) | dict.fromkeys(new, b"A")
            if gone := [name for name, letter in letters.items() if letter == b"D"]:
                git.run("update-index", "--force-remove", "-z", "--stdin", given=_joined(gone))
            there = [name for name, letter in letters.items() if letter != b"D"]
            notes = {name: note for name in there if (note := self._stand_in(git.folder / os.fsdecode(name)))}
            if whole := [name for name in there if name not in notes]:
                git.run(
                    "update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=_joined(whole)
                )
            if notes:
                _add_notes(git, notes, Path(scratch))
            return git.line("write-tree", "--missing-ok")

    def _stand_in(self, path: Path) -> bytes | None:
        """For a file that is too large or unreadable: binary content that changes whenever the file does."""
        try:
            status = path.lstat()
        except OSError:
            return None
        if stat.S_ISLNK(status.st_mode) or stat.S_ISDIR(status.st_mode):
            return None
        is_readable = stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK)
        if is_readable and status.st_size <= min(LARGEST_FILE, self._room):
            self._room -= status.st_size
            return None
        return f"\0{path} {status.st_size} {status.st_mtime_ns}".encode(errors="replace")

    def _empty_tree(self, prefix: str) -> str:
        return self.git(prefix).line("hash-object", "-t", "tree", os.devnull)


def root_of(folder: str) -> Path | None:
    """The top of the checkout that a folder is in."""
    if not os.path.isdir(folder):
        raise NotFound(f"The folder {folder!r} no longer exists, so it has no changes to show.")
    path = Path(folder).resolve()
    return Git.as_user(path, os.environ, Git.seconds).root() if may_be_in_checkout(path) else None


def may_be_in_checkout(resolved: Path) -> bool:
    """Whether the folder or one above it has a `.git`. This is far cheaper than asking git."""
    return any(os.path.exists(each / ".git") for each in (resolved, *resolved.parents))


@contextmanager
def passing_store(root: Path, trusted: Collection[str], beside: Path | None = None) -> Iterator[Store]:
    """A store that is thrown away afterwards. It can also read the objects of the one that it is `beside`."""
    with tempfile.TemporaryDirectory(prefix="roost-") as objects:
        if beside:
            Path(objects, "info").mkdir()
            Path(objects, "info/alternates").write_bytes(os.fsencode(beside))
        yield Store(root, Path(objects), trusted)


def paths_within(prefix: str, paths: Sequence[str]) -> list[str] | None:
    """What a choice of paths means inside a submodule: no paths for all of it, None for nothing of it."""
    if not paths or any(prefix.startswith(f"{path.rstrip('/')}/") for path in paths):
        return []
    return [path[len(prefix) :] for path in paths if path.startswith(prefix)] or None


def least_crowded_first(paths: Collection[str]) -> list[str]:
    """Files in an order that puts a hand-written one before those of a build or a download.

    Attention is shared equally among a folder's subfolders and kinds of file, then among the names of one
    kind, and last among names that differ only in their digits.
    """
    routes = {}
    branches: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for path in paths:
        *folders, name = path.split("/")
        route = routes[path] = (*folders, f"/{os.path.splitext(name)[1]}", re.sub(r"\d+", "", name), name)
        for depth, step in enumerate(route):
            branches[route[:depth]].add(step)

    def crowd(path: str) -> tuple[int, str]:
        route = routes[path]
        return math.prod(len(branches[route[:depth]]) for depth in range(len(route))), path

    return sorted(paths, key=crowd)


def text(data: bytes) -> str:
    return data.decode(errors="replace")


def _add_notes(git: Git, notes: dict[bytes, bytes], scratch: Path) -> None:
    for number, note in enumerate(notes.values()):
        (scratch / str(number)).write_bytes(note)
    files = os.fsencode("".join(f"{scratch / str(number)}\n" for number in range(len(notes))))
    blobs = git.run("hash-object", "-w", "--no-filters", "--stdin-paths", given=files).split()
    entries = [b"100644 %s\t%s" % pair for pair in zip(blobs, notes, strict=True)]
    git.run("update-index", "--replace", "-z", "--index-info", given=_joined(entries))


def _fields(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]


def _joined(fields: list[bytes]) -> bytes:
    return b"".join(each + b"\0" for each in fields)
