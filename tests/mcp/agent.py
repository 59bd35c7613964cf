"""An agent that calls the tools through the SDK's client, with the server in the test's own process."""

import asyncio
import json

from mcp import Client

from roost.mcp import replies, server
from roost.mcp.tools import Tools
from roost.model.directing import Caller
from roost.model.requests import SessionEdit


class Agent:
    def __init__(self, roost, session=None, access="ask"):
        """With a `session` it is that session's own agent. Otherwise it is outside Roost."""
        self.roost, self.id = roost, session
        self.caller = Caller(str(roost.work), session, None if session else access)
        self.server = server.build(Tools(roost.home, self.caller))

    @classmethod
    def hosted(cls, roost, **fields):
        return cls(roost, roost.new("demo", **fields))

    def __call__(self, tool, **arguments):
        is_error, text = self._call(tool, arguments)
        assert not is_error, text
        return json.loads(text)

    def refused(self, tool, **arguments):
        is_error, text = self._call(tool, arguments)
        assert is_error, text
        return text

    def start(self, **arguments):
        """Start a demo session, and give its id once it rests."""
        child = self("start_session", agent="demo", **arguments)["id"]
        self.roost.rest(child)
        return child

    def finish(self, session):
        """Wait as a model does: again after each time-out."""
        while (reply := self("wait_for_session", session=session))["outcome"] == "timed_out":
            pass
        return reply

    def _call(self, tool, arguments):
        async def call():
            async with Client(self.server) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(call())
        [content] = result.content
        assert len(content.text) <= replies.REPLY_CHARS
        return result.is_error, content.text


def set_mode(roost, session, mode):
    roost.client.edit(session, SessionEdit(mode=mode))
    roost.wait(session, lambda now: now.mode == mode)
