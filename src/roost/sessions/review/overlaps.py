"""Finds the files that two sessions of one repository have both changed. All of this blocks."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from pathlib import Path

from roost.model.changes import Overlap
from roost.model.errors import RoostError
from roost.sessions.review.authorship import Author
from roost.sessions.review.changes import since_base
from roost.sessions.review.git import GitError
from roost.sessions.review.snapshots import Store, text

MOST_PATHS = 100
_ANYONE = {f"GIT_{role}_{part}": "roost" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class _Checkout:
    """One checkout of a repository, and the sessions that work in it."""

    def __init__(self, root: Path, authors: list[Author], objects: Path) -> None:
        self.authors = authors
        self.store = Store(
            root, objects, [each for author in authors for each in author.timeline.trusted or ()]
        )
        self._work = since_base(self.store)
        self._paths = set(self.store.differing(self._work.old, self._work.new))

    @cached_property
    def paths(self) -> dict[str, set[str]]:
        """What each session has changed. For one that has the checkout to itself, that is all its changes."""
        if len(self.authors) == 1:
            return {self.authors[0].session: self._paths}
        return {
            author.session: self._paths
            & author.files(self.store.root, None, [other for other in self.authors if other is not author])[0]
            for author in self.authors
        }

    @cached_property
    def commit(self) -> str:
        """A commit of all that is in it now."""
        parent = ("-p", head) if (head := self.store.head()) else ()
        git = self.store.git().using(_ANYONE)
        return git.line("commit-tree", "--no-gpg-sign", "-m", "Now", *parent, self._work.new.trees[""])

    def conflicts(self, other: "_Checkout", paths: set[str]) -> bool | None:
        merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages")
        try:
            tree, *names = self.store.git().run(*merge, self.commit, other.commit, accept=(0, 1)).split(b"\0")
        except GitError:  # git is older than 2.38, or the two have no history in common
            return None
        if not paths.isdisjoint(map(text, names)):
            return True
        submodules = tuple(filter(None, self._work.new.trees))
        return None if not tree or any(path.startswith(submodules) for path in paths) else False


def overlaps(authors: Sequence[Author]) -> dict[str, list[Overlap]]:
    """The overlaps of each of these sessions with the others."""
    found: dict[str, list[Overlap]] = {author.session: [] for author in authors}
    for roots in _by_repository(authors):
        with tempfile.TemporaryDirectory(prefix="roost-") as objects:
            work = []
            for root, its_authors in roots.items():
                with suppress(RoostError, OSError):
                    checkout = _Checkout(root, its_authors, Path(objects))
                    work += [(session, paths, checkout) for session, paths in checkout.paths.items()]
            for (one, paths, here), (other, other_paths, there) in combinations(work, 2):
                if shared := paths & other_paths:
                    conflict = here is not there and here.conflicts(there, shared)
                    named = sorted(shared)[:MOST_PATHS]
                    found[one].append(Overlap(other, named, conflict, here is there))
                    found[other].append(Overlap(one, named, conflict, here is there))
    return found


def _by_repository(authors: Sequence[Author]) -> Iterator[dict[Path, list[Author]]]:
    """For each repository that has several sessions, those in each of its checkouts."""
    repositories: defaultdict[bytes, defaultdict[Path, list[Author]]] = defaultdict(lambda: defaultdict(list))
    for author in authors:
        repositories[author.timeline.repository][Path(os.fsdecode(author.timeline.root))].append(author)
    return (roots for roots in repositories.values() if sum(map(len, roots.values())) > 1)
