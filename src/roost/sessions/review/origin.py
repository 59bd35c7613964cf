"""Where a worktree of Roost's came from."""

from dataclasses import dataclass

from roost.model import wire
from roost.sessions.review.git import Git

_FILE = "roost-origin"


@dataclass
class Origin:
    branch: str
    """The branch that was made for the worktree."""
    commit: str
    parent: str | None
    """The branch that was checked out when it was made."""

    def write(self, git: Git) -> None:
        git.own_path(_FILE).write_bytes(wire.encode(self))

    @staticmethod
    def read(git: Git) -> "Origin | None":
        try:
            return wire.decode(git.own_path(_FILE).read_bytes(), Origin)
        except (OSError, wire.DecodeError):
            return None

    def fork_point(self, git: Git) -> str:
        """It moves with a rebase or a merge, so that others' work is not shown as the agent's."""
        moved = self.parent and git.optional("merge-base", "HEAD", f"refs/heads/{self.parent}", self.commit)
        return moved or self.commit
