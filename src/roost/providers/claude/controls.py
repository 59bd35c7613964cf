"""Changing the model and the mode through Claude Code's own keys, for this session only."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from roost.model.errors import Conflict
from roost.model.session import Setting
from roost.providers.claude import screen
from roost.providers.driving import outgoing
from roost.terminal.runtime import Runtime

MODELS = [Setting(name.lower(), name) for name in ("Default", "Opus", "Fable", "Sonnet", "Haiku")]
MODES = [
    Setting("default", "Manual"),
    Setting("acceptEdits", "Accept edits"),
    Setting("plan", "Plan"),
    Setting("auto", "Auto"),
]

_PICKER, _UP, _DOWN = b"\x1bp", b"\x1b[A", b"\x1b[B"
_SESSION_ONLY = "s to use this session only"  # Enter would save the choice in the user's settings
_SECONDS = 10.0
_MOST_MODES = 6


def model_family(model: str | None) -> str | None:
    return next((setting.id for setting in MODELS if setting.id in (model or "")), model)


class Controls:
    def __init__(self, runtime: Runtime, is_idle: Callable[[], bool]) -> None:
        self._runtime = runtime
        self._is_idle = is_idle

    async def set_mode(self, wanted: str) -> None:
        async with self._keys():
            first = screen.mode(self._runtime.screen)
            for press in range(_MOST_MODES):
                now = screen.mode(self._runtime.screen)
                if now == wanted:
                    return
                if now is None or (press and now == first) or not self._is_idle():
                    break
                await self._press(outgoing.SHIFT_TAB, lambda: screen.mode(self._runtime.screen))
        raise Conflict("Claude Code does not offer that mode now. Choose another.")

    async def set_model(self, wanted: str) -> None:
        async with self._keys():
            await self._press(_PICKER, self._picker_is_open)
            labels, at = self._menu()
            target = next(
                (row for row, label in enumerate(labels) if label.lower().split()[0] == wanted), None
            )
            if not self._picker_is_open() or at is None or target is None:
                if screen.draft(self._runtime.screen) is None:
                    await self._press(outgoing.ESCAPE, self._picker_is_open)
                raise Conflict(
                    "Claude Code does not offer that model for one session. Choose it in the terminal."
                )
            for _ in range(abs(target - at)):
                await self._press(_DOWN if target > at else _UP, self._menu)
            if self._menu()[1] != target or not await self._press(b"s", self._picker_is_open):
                raise Conflict(
                    "Claude Code's model picker did not follow. Finish the choice in the terminal."
                )
            await self._confirm_switch()

    async def _confirm_switch(self) -> None:
        """In a conversation, Claude warns that the new model must read it all again."""
        runtime = self._runtime

        def asks() -> bool:
            labels, at = self._menu()
            return (
                at == 0 and labels[0].startswith("Yes, switch") and "Switch model?" in runtime.screen.text()
            )

        await outgoing.screen_shows(
            runtime, lambda: asks() or screen.draft(runtime.screen) is not None, _SECONDS
        )
        if asks():
            await self._press(b"\r", asks)

    @asynccontextmanager
    async def _keys(self) -> AsyncIterator[None]:
        async with self._runtime.exclusive_input():
            await outgoing.settle(self._runtime)
            if not self._is_idle() or screen.draft(self._runtime.screen) is None:
                raise Conflict(
                    "Claude Code changes its model and mode between turns. Try again when it is idle."
                )
            yield

    async def _press(self, key: bytes, look: Callable[[], object]) -> bool:
        """Whether the key changes what `look` sees."""
        before = look()
        self._runtime.write(key)
        return await outgoing.screen_shows(self._runtime, lambda: look() not in (before, None), _SECONDS)

    def _picker_is_open(self) -> bool:
        return _SESSION_ONLY in " ".join(self._runtime.screen.text().split())

    def _menu(self) -> tuple[list[str], int | None]:
        return screen.menu(self._runtime.screen)
