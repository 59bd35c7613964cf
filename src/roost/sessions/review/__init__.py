"""An agent's work in git: the `worktrees` that keep agents apart, their `changes`, and their `landing`.

A worktree is made by `checkout` and `setup`, is kept while it has `unsaved` work, and ends in the `trash`.
Where it branched is written into git's folder for it, so it needs no database.

The `snapshots` of a checkout give its `changes`, `turns` and `overlaps`, and `comments` go back to the agent.
Looking changes nothing in a repository, and runs only those filters of its own configuration that it had
when the session started. Committing, merging and pushing use the user's whole configuration and hooks, and
each is a `job` that outlives the daemon.
"""
