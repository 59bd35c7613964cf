"""Attaches to a holder and stores what it is told with its progress, as the daemon does, until killed."""

import asyncio
import sqlite3
import sys
from pathlib import Path

from roost.model import wire
from roost.terminal import checkpoint
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Progress, Runtime


async def main(folder, database):
    checkpoint.QUIET_SECONDS = checkpoint.LONGEST_WAIT_SECONDS = 0.01
    store = sqlite3.connect(database)
    store.execute("PRAGMA synchronous = OFF")
    last = store.execute("SELECT progress FROM told ORDER BY rowid DESC").fetchone()
    runtime = await Runtime.attach(folder, wire.decode(last[0], Progress) if last else Progress())

    def commit(what):
        with store:
            store.execute("INSERT INTO told VALUES (?, ?)", (what, wire.encode(runtime.progress)))
        runtime.acknowledge(runtime.progress)
        print(what, flush=True)

    class Listener:
        def on_status(self, status):
            commit(f"status {status.app}")

        def on_side(self, record):
            if record.kind == "line":
                commit(f"line {record.data.decode()}")

        def on_screen(self):
            pass

        def on_caught_up(self):
            pass

        def on_exit(self, code):
            commit(f"exit {code} missed={runtime.missed_output}")

    runtime.start(Listener())
    await asyncio.Event().wait()


asyncio.run(main(RuntimeFolder(Path(sys.argv[1])), sys.argv[2]))
