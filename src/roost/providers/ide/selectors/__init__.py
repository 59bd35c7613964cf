"""Any chat, through the DOM, as a profile of CSS selectors describes it.

State, approvals and controls come from the page. The text comes from the agent's transcript on disk
where one is found, and otherwise from the page too. Every state needs a match of its own, so a profile
that has gone stale gives `unknown`, in which nothing is sent or clicked.
"""

import itertools
from pathlib import Path
from typing import Any

from roost.cdp.runtime import Context, Handle
from roost.model import wire
from roost.model.errors import Invalid
from roost.model.health import Check
from roost.model.item import one_line
from roost.model.message import Message
from roost.model.provider import ProviderInfo
from roost.model.session import Capability
from roost.model.transitions import TITLE_CHARS
from roost.providers.base import Unconfirmed
from roost.providers.driving.pulse import Pulse
from roost.providers.ide import catalog
from roost.providers.ide.channel import Channel, Workbench, written_at
from roost.providers.ide.chat import Chat
from roost.providers.ide.selectors import profile as profiles
from roost.providers.ide.selectors.disk import Shelf, opening
from roost.providers.ide.selectors.formats import HISTORIES
from roost.providers.ide.selectors.pane import Pane
from roost.providers.ide.selectors.profile import Profile
from roost.providers.ide.selectors.sight import Sight
from roost.providers.ide.turns import letters
from roost.system.tasks import spawn

_SCRIPT = "selectors/page"
_FROM_PAGE = "page:"
_CONTROLS: list[Capability] = ["send", "approve", "interrupt"]
_AGAIN_SECONDS = 0.3
_WRITING_SECONDS = 3.0  # how long after the page its transcript may still change


class Selectors(Channel):
    """The channel that reads a chat from the page, by the CSS selectors of a profile."""

    source = "screen"

    def __init__(
        self, workbench: Workbench, info: ProviderInfo, script: Handle, profile: Profile, problem: str | None
    ) -> None:
        super().__init__(workbench, info, script)
        self._profile, self._problem = profile, problem
        self._agent = catalog.AGENTS.get(info.name, info.name)
        self._shelf: Shelf | None = None
        self._panes: list[Pane] = []
        self._texts: dict[int, str] = {}
        self._recalled: list[str] = []
        self._pulse = Pulse(self._look)

    async def recall(self, native_ids: list[str]) -> None:
        # A page that has just loaded draws its chat a little later.
        self._recalled = list(native_ids)
        if not self._problem:
            await self.until(
                lambda: any(not p.sight.missing and (p.sight.messages or not native_ids) for p in self._panes)
            )

    async def read(self, known: list[str]) -> list[Chat]:
        sights = await self._sights()
        if not sights:  # a closed panel and one that has been renamed look the same
            sights = [Sight(missing="panel")] * max(1, len(self._panes))
        if self._shelf is None:
            self._shelf = await self._find_shelf()
        del self._panes[len(sights) :]
        for place in range(len(self._panes), len(sights)):
            self._panes.append(pane := Pane(str(place), self))
            pane.native_id = self._recalled.pop() if self._recalled else None
        chats = []
        for pane, sight in zip(self._panes, sights, strict=True):
            pane.shelf = self._shelf
            chats.append(chat := await pane.chat(sight, whole=pane.key not in known))
            able = [] if sight.missing else _CONTROLS
            chat.without = [each for each in self.info.capabilities if each not in (*able, "remote_view")]
            if sight.missing:
                chat.limitation = self._problem or self._not_recognised(sight.missing)
        if any(pane.is_in_doubt for pane in self._panes):
            self._pulse.after(_AGAIN_SECONDS)
        elif any(chat.transcript_path for chat in chats):
            self._pulse.soon(_WRITING_SECONDS)
        return chats

    def shows(self, text: str, message: Message) -> bool:
        # The page renders Markdown, and may fold a long message.
        shown, sent = letters(text), letters(message.prompt)
        return shown == sent or (len(opening(text)) < len(shown) and opening(text) == opening(message.prompt))

    async def command(self, verb: str, key: str | None, **details: Any) -> Any:
        if verb != "send":
            return await super().command(verb, key, **details)
        pane = self._panes[int(key or 0)]
        reply = await super().command(verb, key, mark=pane.sight.mark, **details)
        if not reply["submitted"]:
            raise Unconfirmed(
                "It was not submitted, and may be in the chat's input box. Look in the remote view."
            )
        pane.expect_turn()
        return reply

    async def checks(self) -> list[Check]:
        name, folder = self.info.name, self.folder
        if self._problem:  # a file that cannot be read is reported once, not for each window
            return [Check(name, "problem", self._problem, profiles.CURE)] if self._profile.panel else []
        counts = wire.convert(await self.script.call("count"), dict[str, int])
        matched = ", ".join(f"{key} ({count})" for key, count in counts.items() if count) or "none"
        others = ", ".join(key for key, count in counts.items() if not count) or "none"
        report = f"Selectors that match: {matched}. No match now: {others}"
        if all(not pane.sight.missing and pane.sight.state != "unknown" for pane in self._panes):
            return [Check(name, "ok", f"{folder}: {report}")]
        path = self._directory.folder / profiles.FILE_NAME
        cure = f"Open its chat panel. If that is open, put selectors that match in {path}"
        return [Check(name, "warning", f"{folder}: layout not recognised. {report}", cure)]

    def name_for(self, seed: str, title: str, *, is_new: bool) -> str:
        """A native id for a chat that is read from the page.

        Two chats may begin alike, and a page may show neither an id nor the start of its chat.
        """
        title = one_line(title, TITLE_CHARS)
        for session in [] if is_new else self._missed():
            if (session.native_id or "").startswith(_FROM_PAGE) and session.title == title:
                return session.native_id or ""
        names = (f"{_FROM_PAGE}{seed}:{number}:{self.folder}" for number in itertools.count(1))
        used = list(itertools.takewhile(lambda name: self._directory.knows(self.info, name), names))
        unused = f"{_FROM_PAGE}{seed}:{len(used) + 1}:{self.folder}"
        return used[-1] if used and not is_new else unused

    def is_free(self, native_id: str) -> bool:
        return not self._directory.is_hosted(self._agent, native_id)

    async def _sights(self) -> list[Sight]:
        sights = wire.convert(await self.script.call("read"), list[Sight])
        messages = [message for sight in sights for message in sight.messages]
        for message in messages:
            message.text = self._texts.get(message.serial, "") if message.text is None else message.text
        self._texts = {message.serial: message.text or "" for message in messages}
        return sights

    async def _find_shelf(self) -> Shelf | None:
        agent = self._directory.providers.get(self._agent)
        history = HISTORIES.get(self._agent) or (agent.history if agent else None)
        if not (history and self._profile.transcript):
            return None
        shelf = Shelf(history, await self._directory.environment(), self.folder)
        return shelf if self._agent != self.info.name or shelf.root.is_dir() else None

    def _not_recognised(self, key: str) -> str:
        cause = "Its chat panel is closed, or has changed" if key == "panel" else f"`{key}` has no match"
        return f"Layout not recognised. {cause}. Use the remote view; `roost doctor` shows what matches"

    def _look(self) -> None:
        """Read again if a pane is due. A transcript grows, and a doubt passes, with no change in the page."""
        if self._is_showing and not self._reading.locked() and any(pane.is_due() for pane in self._panes):
            spawn(self.refresh())


def _override_of(workbench: Workbench, info: ProviderInfo) -> Path:
    return workbench.watched.directories[info.name].folder / profiles.FILE_NAME


def profile_for(workbench: Workbench, info: ProviderInfo) -> tuple[Profile, str | None]:
    """A provider's profile. Where the user's file is broken, one that matches nothing, and why."""
    path = _override_of(workbench, info)
    workbench.watched.settings[path] = written_at(path)
    try:
        return profiles.load(info.name, path), None
    except Invalid as error:
        return Profile(), str(error)


async def open_channel(
    workbench: Workbench, info: ProviderInfo, context: Context, *, in_webview: bool
) -> Channel | None:
    profile, problem = profile_for(workbench, info)
    script = await context.start(_SCRIPT, wire.to_builtins(profile), profile.selectors, in_webview)
    if script and (key := await script.call("broken")):
        problem = f"{_override_of(workbench, info)}: key `{key}` is not a CSS selector."
    return Selectors(workbench, info, script, profile, problem) if script else None
