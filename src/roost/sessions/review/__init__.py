"""Reviewing an agent's work: its git `changes`, and the `worktrees` that keep agents apart.
A worktree that is removed goes to the `trash`.

Looking changes nothing in a repository, and runs no program that the repository's own configuration
names. Where a worktree branched is written into git's folder for it, so it needs no database.
"""
