"""Runs turns. A message that arrives during one is played after the current scene, in the same turn."""

import asyncio
from collections import deque

from . import commands, scenes
from .conversation import Conversation, Line
from .stage import Stage


class Turns:
    def __init__(self, stage: Stage) -> None:
        self.exit = asyncio.Event()
        self._stage = stage
        self._waiting: deque[tuple[str, str | None, list[Line]]] = deque()
        self._task: asyncio.Task[None] | None = None

    def submit(self, text: str, message_id: str | None = None, images: list[Line] | None = None) -> None:
        self._waiting.append((text, message_id, images or []))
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
            text, message_id, images = self._waiting.popleft()
            name, prompt = commands.named_in(text), commands.prompt(text)
            stage.item("user", text or "[image]", message=message_id, prompt=prompt, images=images)
            for image in images:
                stage.item("notice", f"The demo was given an image ({image['media_type']})")
            if name == "exit":
                self.exit.set()
            elif name == "compact":
                stage.fill(0)
                stage.item("notice", "The conversation was compacted")
            elif name == "clear":
                stage.conversation, stage.usage = Conversation(), dict.fromkeys(stage.usage, 0)
                stage.open()
            elif name and name not in commands.descriptions():
                stage.item("notice", f"The demo has no command /{name}.", is_error=True)
            else:
                await scenes.play(stage, prompt)

    def _ended(self, task: asyncio.Task[None]) -> None:
        stage, self._task = self._stage, None
        if task.cancelled():
            stage.item("notice", "Interrupted")
            stage.tell("turn_end", outcome="interrupted")
        elif error := task.exception():
            stage.item("notice", str(error), is_error=True)
            stage.tell("turn_end", outcome="error", error=str(error), **vars(error))
        else:
            stage.tell("turn_end", outcome="completed")
        while self._waiting:  # what was not played goes back to where it came from
            text, message_id, _ = self._waiting.pop()
            if message_id:
                stage.tell("returned", message=message_id)
            else:
                stage.draft = f"{text}\n{stage.draft}".strip()
        stage.change()
        stage.set_working(False)
