"""Where a worktree of Roost's came from."""

from dataclasses import dataclass

from roost.model import wire
from roost.sessions.review.git import Git
from roost.sessions.review.repository import remote_tips, tip_of
from roost.sessions.review.squashes import last_squashed

_FILE = "roost-origin"


@dataclass
class Origin:
    """A worktree's branch, and the commit and branch that it began from. It is kept in git's folder."""

    branch: str
    """The branch that was made for the worktree."""
    commit: str
    parent: str | None
    """The branch that its work belongs in."""

    def write(self, git: Git) -> None:
        git.own_path(_FILE).write_bytes(wire.encode(self))

    @staticmethod
    def read(git: Git) -> "Origin | None":
        try:
            return wire.decode(git.own_path(_FILE).read_bytes(), Origin)
        except (OSError, wire.DecodeError):
            return None

    def fork_point(self, git: Git) -> str:
        """The commit that the worktree's changes are counted from.

        It moves with a rebase, a merge or a squash, so that only the agent's unmerged work follows it.
        """
        if not self.parent:
            return self.commit
        local = tip_of(git, self.parent)
        known = [local, local and last_squashed(git, "HEAD", local), *remote_tips(git, self.parent)]
        return git.optional("merge-base", "HEAD", self.commit, *filter(None, known)) or self.commit
