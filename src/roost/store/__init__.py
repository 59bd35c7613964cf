"""SQLite: the event log, and the tables that follow from it.

Changes are appended to the `Log`. All that were appended in one turn of the event loop are written in
one transaction, each both as a log entry and into its table, and only then shown to followers.
One connection does all the writing, on the event loop.
"""
