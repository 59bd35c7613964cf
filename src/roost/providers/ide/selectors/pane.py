"""One chat panel over time: which chat it shows, where that chat's text comes from, and how it stands."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Protocol

from roost.providers.driving.judge import Evidence, Judge
from roost.providers.ide.chat import Chat, Ending, Entry
from roost.providers.ide.selectors.disk import File, Shelf, opening
from roost.providers.ide.selectors.scrape import Scrape
from roost.providers.ide.selectors.sight import Sight
from roost.providers.ide.turns import fingerprint

_FROM_THE_PAGE = "Read from the window, so the chat has only what that has shown"
_DRAFT = "There is a draft in its input box. Send or clear it there."
_LAG_SECONDS = 4.0
"""How long a transcript, or the sign that a turn has begun, may trail the rest of the page."""
_SEARCH_SECONDS = 1.0
_CLOCK_SLACK = 2.0


class Names(Protocol):
    def name_for(self, seed: str, title: str, *, is_new: bool) -> str:
        """A native id for a chat that is read from the page."""

    def is_free(self, native_id: str) -> bool: ...


@dataclass
class Conversation:
    """The conversation that a pane shows, with its transcript or what was scraped of it."""

    page_id: str | None
    since: float
    """If it began while Roost looked, its transcript was written after this."""
    native_id: str | None = None
    file: File | None = None
    scrape: Scrape = field(default_factory=Scrape)
    prompts: list[str] = field(default_factory=list)
    """As last seen in the panel."""
    searched_at: float = 0.0
    judge: Judge = field(default_factory=Judge)


class Pane:
    """One chat panel of a page, which turns each sight of it into a `Chat`."""

    def __init__(self, key: str, names: Names) -> None:
        self.key = key
        self.sight = Sight()
        self.conversation: Conversation | None = None
        self.native_id: str | None = None
        """Of the last chat that was understood. It stays while the layout is not."""
        self.shelf: Shelf | None = None
        self.is_in_doubt = False
        self._names = names
        self._seen_at = 0.0
        self._has_rested = False
        self._stops = 0
        self._ending: Ending | None = None
        self._has_worked = False

    def expect_turn(self) -> None:
        self._has_worked = True

    def is_due(self) -> bool:
        file = self.conversation and self.conversation.file
        return self.is_in_doubt or bool(file and file.has_news())

    async def chat(self, sight: Sight, *, whole: bool) -> Chat:
        self.sight, self.is_in_doubt = sight, False
        if sight.missing:
            return Chat(self.key, self.native_id, "unknown")
        chat = Chat(self.key, None, sight.state, approvals=sight.approvals, title=sight.title)
        chat.model, chat.hold = sight.model or None, _DRAFT if sight.has_draft else None
        if sight.state == "blocked" and not sight.approvals:
            chat.label = "A dialog is open. Answer it in the remote view"
        if conversation := self._follow(sight):
            rest = Evidence("idle", "screen", "".join(sight.prompts[-1:]), after=_LAG_SECONDS)
            evidence = [rest] if sight.state in ("idle", "unknown") else []
            self._has_rested = conversation.judge.verdict(evidence, time.monotonic()) is not None
            await self._fill(chat, conversation, whole=whole)
            self._settle(chat, conversation)
        self.native_id, self._seen_at = chat.id, time.time()
        return chat

    def _follow(self, sight: Sight) -> Conversation | None:
        known = self.conversation
        if known and known.page_id == sight.id and (sight.id or self._is_continued(known, sight)):
            return known
        self.conversation = self._ending = None
        if sight.messages:
            has_just_begun = len(sight.prompts) == 1 and (self._has_worked or sight.state != "idle")
            since = self._seen_at - _CLOCK_SLACK if has_just_begun and self._seen_at else 0.0
            self.conversation = Conversation(sight.id, since)
        return self.conversation

    def _is_continued(self, known: Conversation, sight: Sight) -> bool:
        if not sight.messages:
            return sight.state != "idle"
        if known.file:
            visible = list(map(opening, sight.prompts))
            earlier = {*known.file.prompts, *map(opening, known.prompts)}
            new = [place for place, prompt in enumerate(visible) if prompt not in earlier]
            return not new or new == [max(1, len(visible) - 1)]
        return known.scrape.is_continued_by(sight)

    async def _fill(self, chat: Chat, conversation: Conversation, *, whole: bool) -> None:
        sight, has_news = self.sight, self.sight.prompts != conversation.prompts
        conversation.prompts = sight.prompts
        is_due = has_news or time.monotonic() > conversation.searched_at + _SEARCH_SECONDS
        if self.shelf and not conversation.native_id and (is_due or self._has_rested):
            conversation.file = await asyncio.to_thread(self._search, self.shelf, conversation)
        if file := conversation.file:
            if whole:
                file = conversation.file = File(file.history, file.location, file.facts)
            chat.id = conversation.native_id = file.facts.native_id
            if file.has_news():
                chat.entries = list(map(Entry, await asyncio.to_thread(file.read_on)))
            chat.transcript_path, chat.title = file.location, file.facts.title or chat.title
            chat.model = chat.model or file.facts.model
            return
        if whole or not conversation.native_id:
            conversation.scrape.forget_what_was_given()
        chat.dropped = conversation.scrape.go_back(sight)
        entries = list(conversation.scrape.entries(sight))
        if not conversation.native_id and (not self.shelf or self._has_rested):
            title = sight.title or next(iter(sight.prompts), "")
            seed = sight.id or fingerprint(title)
            conversation.native_id = self._names.name_for(seed, title, is_new=bool(conversation.since))
        if conversation.native_id:
            chat.id, chat.entries, chat.limitation = conversation.native_id, entries, _FROM_THE_PAGE

    def _search(self, shelf: Shelf, conversation: Conversation) -> File | None:
        conversation.searched_at = time.monotonic()
        if conversation.page_id:
            return shelf.by_id(conversation.page_id)
        if not conversation.prompts:
            return None
        return shelf.by_prompts(conversation.prompts, conversation.since, self._names.is_free)

    def _settle(self, chat: Chat, conversation: Conversation) -> None:
        """Hold back idle until the reply is there.

        Idle releases the next message, and tells scripts to read the reply.
        """
        sight, file = self.sight, conversation.file
        last_shown = sight.messages[-1] if sight.messages else None
        is_whole = bool(chat.id and last_shown and last_shown.kind != "user")
        if file and is_whole:
            has_prompt = not sight.prompts or file.prompts[-1:] == [opening(sight.prompts[-1])]
            is_whole = has_prompt and bool(file.last and file.last.kind in ("assistant", "notice"))
        is_lagging = sight.state == "idle" and not is_whole and not self._has_rested
        self.is_in_doubt = is_lagging or not (chat.id or sight.state == "blocked")
        if self.is_in_doubt and sight.state == "idle":
            chat.state = "working" if self._has_worked else "unknown"
        if chat.state in ("working", "blocked"):
            self._has_worked = True
        elif chat.state == "idle" and self._has_worked:
            self._has_worked, turn = False, str(time.time())
            if sight.stops != self._stops:
                self._ending = Ending(turn, "interrupted")
            elif last_shown and last_shown.kind == "error":
                self._ending = Ending(turn, "failed", last_shown.text or "")
            else:
                self._ending = Ending(turn, "completed")
        if chat.state == "idle":
            self._stops, chat.ending = sight.stops, self._ending
