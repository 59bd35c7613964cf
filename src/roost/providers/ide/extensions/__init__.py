"""Roo Code and Cline, through the messages between the extension and its webview.

The script in the webview's host page keeps a copy of the panel's task, made of named fields only, since
the extension's state holds API keys. What the messages mean is worked out here. A panel shows one task at
a time, so it has one chat.
"""

import secrets
from contextlib import suppress
from typing import Any

from roost.cdp.runtime import Context, Handle
from roost.model import wire
from roost.model.approval import DENY, Approval
from roost.model.errors import Conflict
from roost.model.health import Check
from roost.model.provider import ProviderInfo
from roost.providers.ide.channel import Channel, Workbench
from roost.providers.ide.chat import Chat
from roost.providers.ide.extensions import calls
from roost.providers.ide.extensions.task import Standing, Task, standing_of
from roost.providers.ide.extensions.transcript import Transcript

PROVIDERS = ("roo", "cline")
_SCRIPT = "extensions/panel"
_KEY = "panel"
_FRESH_SECONDS = 120.0
_NOT_RECOGNISED = "The extension's messages are not recognised. Use the remote view."


class Panel(Channel):
    """The channel to the panel of Roo Code or Cline."""

    def __init__(self, workbench: Workbench, info: ProviderInfo, script: Handle) -> None:
        super().__init__(workbench, info, script)
        self._task = Task()
        self._standing = Standing("unknown")
        self._approval: Approval | None = None
        self._answered: dict[int, bool] = {}
        """Whether Roost allowed it, for each ask of this task that Roost answered."""
        self._answer_sent: tuple[int, str] | None = None
        """The last of those, and the task's stamp then. Only another stamp shows that it was taken."""
        self._run = ""
        """Part of each approval's id, since Cline numbers its asks from 1 each time it starts."""

    async def read(self, known: list[str]) -> list[Chat]:
        before = self._task
        task = wire.convert(await self.script.call("read"), Task)
        task.messages = before.messages[: task.first] + task.messages
        if task.id != before.id:
            self._answered, self._run = {}, secrets.token_hex(4)
        if task.id != before.id or _KEY not in known:
            task.first = 0
        answered = {ts: yes for ts, yes in self._answered.items() if (ts, task.stamp) != self._answer_sent}
        self._task, self._standing = task, standing_of(task, answered)
        return [self._chat(answered)]

    async def recall(self, native_ids: list[str]) -> None:
        """Open the last task again in a panel that a reload has emptied.

        One that has long been empty was emptied by the user.
        """
        is_heard = await self.until(lambda: self._task.heard)
        if native_ids and is_heard and not self._task.id and self._task.age < _FRESH_SECONDS:
            with suppress(Conflict):
                await self._open(native_ids[-1])

    async def command(self, verb: str, key: str | None, **details: Any) -> Any:
        match verb:
            case "send":
                await self._send(details["text"])
            case "answer":
                await self._answer(**details)
            case "interrupt":
                await self._tell("cancel")
            case "setMode":
                await self._tell("mode", mode=details["mode"])
            case "open":
                await self._open(details["id"])
                return _KEY
            case _:
                return await super().command(verb, key, **details)
        return None

    async def checks(self) -> list[Check]:
        if self._task.heard:
            return [Check(self.info.name, "ok", f"{self.folder}: read through its webview's messages")]
        return [Check(self.info.name, "warning", f"{self.folder}: {_NOT_RECOGNISED}")]

    def _chat(self, answered: dict[int, bool]) -> Chat:
        task, standing = self._task, self._standing
        chat = Chat(_KEY, task.id, standing.state, mode=task.mode, modes=task.modes)
        self._approval = None
        if not task.heard:
            chat.limitation, chat.without = _NOT_RECOGNISED, [*self.info.capabilities]
            chat.without.remove("remote_view")
        if not task.id:
            return chat
        transcript = Transcript(task, standing, answered, self.info.name)
        chat.entries, chat.kept = list(transcript.entries()), transcript.kept()
        chat.drawing = str(task.messages[0].ts) if task.messages else None
        if task.queued:
            chat.hold = "Waiting for the messages that are queued in the extension"
        if ask := standing.ask:
            call = transcript.ids[task.messages.index(ask)]
            self._approval = calls.approval_of(self.info.name, ask, f"{self._run}:{ask.ts}", call)
            chat.approvals = [self._approval]
        chat.ending = transcript.ending()
        return chat

    async def _send(self, text: str) -> None:
        if self._standing.state != "idle":
            raise Conflict("The agent has moved on.")
        verb = "respond" if self._task.id else "start"
        await self._tell(verb, stamp=self._task.stamp, response="messageResponse", text=text)

    async def _answer(
        self, approval: str, choice: str | None, answers: list[list[str]] | None, reason: str
    ) -> None:
        await self.refresh()
        ask, stamp = self._standing.ask, self._task.stamp
        if not (ask and self._approval and self._approval.id == approval):
            raise Conflict("The agent no longer waits for that.")
        if choice == calls.GIVE_UP.id:
            await self._tell("cancel", stamp=stamp)
        elif answers:
            await self._tell("respond", stamp=stamp, response="messageResponse", text=answers[0][0])
        elif choice == DENY.id:
            await self._tell("respond", stamp=stamp, response="noButtonClicked", text=reason)
        else:
            await self._tell("respond", stamp=stamp, response="yesButtonClicked", text="")
        self._answered[ask.ts], self._answer_sent = choice != DENY.id, (ask.ts, stamp)

    async def _open(self, native_id: str | None) -> None:
        if native_id == self._task.id:
            return
        if self._standing.state != "idle":
            raise Conflict(
                "The panel shows one task at a time, and this one is not over. Interrupt it first."
            )
        await self._tell("open", id=native_id)
        wanted = native_id, bool(native_id)
        if not await self.until(lambda: (self._task.id, bool(self._task.messages)) == wanted):
            raise Conflict("The extension did not open that task. It may have been deleted.")

    async def _tell(self, what: str, **details: object) -> None:
        await super().command("tell", _KEY, what=what, **details)


async def open_channel(workbench: Workbench, info: ProviderInfo, context: Context) -> Channel | None:
    script = await context.start(_SCRIPT, info.name)
    return Panel(workbench, info, script) if script else None
