"""The job that commits a checkout's files.

They are staged in a copy of the index. So a commit that fails leaves the real one as it was, and one that
works leaves whatever else is staged there.
"""

import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from roost.model.errors import Conflict
from roost.model.landing import LISTED_FILES, Outcome
from roost.sessions.review.git import Git
from roost.sessions.review.job import Refused, act, hooks_folder
from roost.sessions.review.repository import (
    at,
    commit_of,
    differing,
    is_midway,
    listing,
    names,
    status,
    uncommitted,
)
from roost.sessions.review.submodules import is_checkout, linked

_MARKER_OR_BINARY = re.compile(rb"^(<{7}|>{7})|\0", re.MULTILINE)
_PATHS = ("--pathspec-from-file=-", "--pathspec-file-nul")


def commit(git: Git, message: str, chosen: list[str] | None) -> Outcome:
    """Commit the `chosen` files and folders, or else everything."""
    every = uncommitted(git)
    wanted = {Path(path) for path in chosen or ()}
    paths = [
        path for path in every if chosen is None or not wanted.isdisjoint([Path(path), *Path(path).parents])
    ]
    is_merging = git.own_path("MERGE_HEAD").exists()
    if not every and not is_merging:
        return Outcome("nothing", "There is nothing to commit.")
    if chosen is not None and not paths:
        text = "Nothing was committed: none of these files was chosen, or changed by the agent alone."
        return Outcome("nothing", text, every[:LISTED_FILES])
    if marked := _unresolved(git):
        text = "Nothing was committed: these files have conflicts. Resolve and stage them."
        return Outcome("failed", text, marked)
    if nested := sorted({path[:-1] for _, path in status(git) if path.endswith("/")}.intersection(paths)):
        text = (
            "Nothing was committed: these folders are repositories, whose files git would leave out. "
            "Ignore each, make it a submodule, or delete its .git."
        )
        return Outcome("failed", text, nested)
    if chosen is not None and is_midway(git):
        raise Conflict("A merge, a rebase or the like is unfinished there. Finish it, or commit with --all.")
    submodules: list[str] = []
    try:
        output = _commit(git, message, paths, submodules)
    except Refused as refusal:
        text = "Nothing was committed: git or a hook refused."
        if submodules:
            text = "Only the work inside these submodules was committed: git or a hook refused the rest."
        return Outcome("failed", text, submodules, str(refusal))
    made, left = git.line("rev-parse", "HEAD"), sorted({*every} - {*paths})[:LISTED_FILES]
    text = f"Committed {made[:7]}. These files were left out." if left else f"Committed {made[:7]}."
    return Outcome("done", text, left, output, made)


def _unresolved(git: Git) -> list[str]:
    """The conflicts that are still open. A text whose markers were edited away is resolved, staged or not."""
    sides = Counter(entry.partition("\t")[2] for entry in names(git.run("ls-files", "-z", "--unmerged")))

    def is_resolved(file: Path) -> bool:
        return file.is_file() and not _MARKER_OR_BINARY.search(file.read_bytes())

    return [path for path, count in sides.items() if count < 3 or not is_resolved(git.folder / path)]


def _commit(git: Git, message: str, paths: list[str], submodules: list[str]) -> str:
    """Commit the paths and give git's output. Submodules that get a commit too are added to `submodules`."""
    index, chosen = git.own_path("index"), {*paths}
    if (lock := index.with_suffix(".lock")).exists():
        raise Conflict(f"Another git command is at work there. Try again, or delete {lock} if none is.")
    for path in sorted(linked(git).keys() & chosen):
        inner = at(git, git.folder / path)
        if is_checkout(inner.folder) and (inside := uncommitted(inner)):
            _commit(inner, message, inside, [])
            submodules.append(path)
    entries = status(git)
    # What is only staged stays so: a file that was taken out with `git rm --cached` must not come back.
    edited = [path for letters, path in entries if path in chosen and letters[1] != " "]
    left_out = [path for letters, path in entries if path not in chosen and letters[0] not in " ?"]
    with tempfile.TemporaryDirectory() as scratch:
        (text := Path(scratch, "message")).write_text(message, encoding="utf-8")
        if index.exists():
            shutil.copy2(index, scratch)  # with its time, by which git knows what to read again
        staging = git.using({"GIT_INDEX_FILE": f"{scratch}/index"})
        if (hooks := hooks_folder(git)) != git.own_path("hooks"):
            staging = staging.configured({"core.hooksPath": str(hooks)})
        before = commit_of(git, "HEAD")
        _unstage(staging, left_out)
        act(staging, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=listing(edited))
        output = act(staging, "commit", "--quiet", "--file", str(text))
    if len(chosen) == len({path for _, path in entries}):
        _unstage(git, ["."])  # git takes long over many paths
    else:
        _unstage(git, [*paths, *(differing(git, before, "HEAD") if before else ())])  # a hook may add more
    return output


def _unstage(git: Git, paths: list[str]) -> None:
    if paths:
        git.run("reset", "--quiet", *_PATHS, given=listing(paths, ":(literal)"))
