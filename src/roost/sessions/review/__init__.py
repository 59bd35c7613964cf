"""An agent's work in git: the `worktrees` that keep agents apart, their `changes`, and their `landing`.

A worktree is made by `checkout` and `setup`, is kept while it has `unsaved` work, and ends in the `trash`.
Where it branched is written into git's folder for it, so it needs no database.

Looking changes nothing in a repository. Committing, merging and pushing do, with the user's own
configuration and hooks, and each is a `job` that outlives the daemon.
"""
