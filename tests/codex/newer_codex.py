"""Real Codex, with one word of what its app-server says to Roost changed, as a newer version might.

Usage: newer_codex.py CODEX PATTERN REPLACEMENT ARGUMENT...   The TUI talks to the server directly.
"""

import asyncio
import os
import re
import subprocess
import sys

codex, pattern, replacement, *given = sys.argv[1:]
argv = [codex, *(word.replace("codex.sock", "real.sock") for word in given)]
if given[0] != "app-server":
    os.execv(codex, argv)


async def relay(public, real):
    from websockets.asyncio.client import unix_connect
    from websockets.asyncio.server import unix_serve

    async def copy(source, sink):
        async for frame in source:
            await sink.send(re.sub(pattern, replacement, frame))

    async def serve(client):
        async with unix_connect(real, compression=None, max_size=None) as server:
            both = [asyncio.create_task(copy(*ends)) for ends in ((client, server), (server, client))]
            await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)

    while not os.path.exists(real):
        await asyncio.sleep(0.05)
    await (await unix_serve(serve, public)).serve_forever()


subprocess.Popen(argv)
asyncio.run(relay(given[2].removeprefix("unix://"), argv[3].removeprefix("unix://")))
