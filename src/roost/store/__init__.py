"""SQLite: the event log, and the tables that follow from it.

A change that is appended to the `Log` is written at once into an open transaction, both as a log entry and
into its table, so every later read sees it. The transaction is committed when that turn of the event loop
ends, and only then are followers told. One connection does all the writing, on the event loop.

Items are compressed `rows`, and writing one indexes nothing. They gather in packs (`index`), and for each
the `pack_writer` makes a `pack_file` of their `words`. `search` asks those files which items to read.

On a full disk the transaction stays open, in memory, until there is space. Followers are told of its
changes all the same, under a new epoch, so that no cursor outlives what a crash would lose. Nothing that
waits for the disk (`Log.commit`, `Log.after_commit`) goes ahead meanwhile.
"""
