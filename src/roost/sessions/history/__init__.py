"""Conversations that Roost did not host, and the end of those that it keeps.

A `Reading` copies one transcript into the store. The `Scanner` starts one for each transcript that has
changed in the agents' folders, `WatchOnly` for each conversation that a process has open, and an import for
a file that the user names. Item ids come from the agent's records, so any of them may read the same
records again, or at the same time. Each gets its rows from a `Source`, which parses in a `worker` process
when there is much to read. `Retention` deletes. Nothing here writes to an agent's files.
"""
