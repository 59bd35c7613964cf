"""One package per agent or IDE, behind the small interface of `base`.

A provider turns its agent's signals into calls on a `Reporter`, and carries out commands in a `Driver`.
It never touches the store or the server, and nothing outside this package names an agent.

What a driver reports is committed together with its `memory` and with its place in the runtime's
stream. After a restart it is built again from that memory, and gets each later signal exactly once.
"""
