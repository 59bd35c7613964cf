"""Finds the turn at which a rewind or a fork cuts a thread, and makes such a fork."""

from pathlib import Path
from typing import Any

from roost.model.errors import Conflict
from roost.model.item import Item
from roost.providers.base import Launch
from roost.providers.codex import arguments
from roost.providers.codex.rpc import Rpc, explained, private_server


async def turn_of(rpc: Rpc, thread: str, prompt: Item) -> tuple[str, list[dict[str, Any]]]:
    """The turn that this user item began, and the item's parts. Codex cuts only between turns."""
    cursor = None
    while True:
        page = await rpc.call("thread/turns/list", threadId=thread, cursor=cursor, itemsView="summary")
        for turn in page["data"]:
            said = [item for item in turn["items"] if item["type"] == "userMessage"]
            if said and prompt.id in (said[0]["id"], said[0].get("clientId")):
                return turn["id"], said[0]["content"]
        if not (cursor := page.get("nextCursor")):
            raise Conflict("Codex can only go back to a message that began a turn. Choose an earlier one.")


async def fork_before(launch: Launch, thread: str, prompt: Item) -> str:
    """The id of a copy of the thread that ends before this user item. `codex fork` copies only all of one."""
    argv, cwd = [launch.program, *arguments.for_server(["resume", *launch.args])], Path(launch.cwd).resolve()
    with explained():
        async with private_server(argv, launch.cwd, launch.env) as rpc:
            turn, _ = await turn_of(rpc, thread, prompt)
            cut = {"beforeTurnId": turn, "deferGoalContinuation": True}
            fork = await rpc.call("thread/fork", threadId=thread, cwd=str(cwd), excludeTurns=True, **cut)
            return str(fork["thread"]["id"])
