"""Runs turns. A message that arrives during one is played after the current scene, in the same turn."""

import asyncio
from collections import deque

from . import scenes
from .conversation import Conversation
from .stage import Stage


class Turns:
    def __init__(self, stage: Stage) -> None:
        self.exit = asyncio.Event()
        self._stage = stage
        self._waiting: deque[tuple[str, str | None]] = deque()
        self._task: asyncio.Task[None] | None = None

    def submit(self, text: str, message_id: str | None = None) -> None:
        self._waiting.append((text, message_id))
        if self._task is None:
            self._stage.set_working(True)
            self._task = asyncio.create_task(self._run())
            self._task.add_done_callback(self._ended)

    def interrupt(self) -> None:
        if self._task:
            self._task.cancel()

    async def _run(self) -> None:
        stage = self._stage
        while self._waiting:
            text, message_id = self._waiting.popleft()
            stage.item("user", text, message=message_id)
            if text.strip() == "/exit":
                self.exit.set()
            elif text.strip() == "/clear":
                stage.conversation, stage.usage = Conversation(), dict.fromkeys(stage.usage, 0)
                stage.open()
            elif text.startswith("/"):
                stage.item("notice", "The demo's commands are /clear and /exit.")
            else:
                await scenes.play(stage, text)

    def _ended(self, task: asyncio.Task[None]) -> None:
        stage, self._task = self._stage, None
        if task.cancelled():
            stage.item("notice", "Interrupted")
            stage.tell("turn_end", outcome="interrupted")
        elif error := task.exception():
            stage.item("notice", str(error), is_error=True)
            stage.tell("turn_end", outcome="error", error=str(error), cause=getattr(error, "cause", "other"))
        else:
            stage.tell("turn_end", outcome="completed")
        while self._waiting:  # what was not played goes back to where it came from
            text, message_id = self._waiting.pop()
            if message_id:
                stage.tell("returned", message=message_id)
            else:
                stage.draft = f"{text}\n{stage.draft}".strip()
        stage.change()
        stage.set_working(False)
