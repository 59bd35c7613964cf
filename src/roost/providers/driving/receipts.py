"""Settles what became of each message that was handed to an agent.

Its receipt is the user item that it becomes. Where the agent keeps a token with a message, that names it.
Elsewhere its text does, as the agent rewrites it. A command, which may leave no record, is received when
the agent reacts to it. One whose hand-over a crash cut short, and which the record lacks, never arrived.
"""

import hashlib
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from roost.model.item import Item
from roost.model.message import Message
from roost.model.outbox import normalised
from roost.providers.driving.keyboard import is_slash_command
from roost.providers.reporter import Reporter

MARK = "roost"


def token(message: Message) -> str:
    """Names one attempt to send. The id of the user item that it becomes must end with it."""
    return MARK + hashlib.sha256(f"{message.id}:{message.sent_at}".encode()).hexdigest()[:20]


def by_token(item: Item, in_flight: Iterable[Message]) -> str | None:
    """The `message` to report an item with, for an agent that keeps tokens.

    What a person typed in the terminal is the receipt of none, even if it reads the same. A token
    that comes too late for its message to be still in flight is left to be matched by text.
    """
    if MARK not in item.id:
        return ""
    return next((message.id for message in in_flight if item.id.endswith(token(message))), None)


def same_text(shown: str, message: Message) -> bool:
    return normalised(shown) == normalised(message.prompt)


@dataclass
class Receipts:
    """Matches what an agent shows and records with the messages in flight, by their text."""

    _report: Reporter
    stand_ins: dict[str, str] = field(default_factory=dict)
    """A part of the driver's memory: each item that stands for an unrecorded command, with its name."""
    stands_for: Callable[[str, Message], bool] = same_text
    """Whether a text, as the agent shows it, is that message."""

    def __post_init__(self) -> None:
        self._cut_short = {token(each) for each in self._report.in_flight if each.status == "sending"}

    def never_arrived(self, message: Message) -> bool:
        """For an agent at rest whose whole record is read: whether that shows that it lacks this message.

        Only a crash explains a missing message. One that the agent has swallowed would be swallowed again,
        a command leaves no record, and any prompt since then may be this one, rewritten.
        """
        if token(message) not in self._cut_short or message.status != "sending" or message.is_command:
            return False
        newest = next(self._report.prompts(), None)
        return newest is None or newest.at < (message.sent_at or 0)

    def message_in(self, shown: str) -> Message | None:
        """The earliest message in flight that this text stands for."""
        return next((each for each in self._report.in_flight if self.stands_for(shown, each)), None)

    def accepted(self, shown: str) -> None:
        """Report that the agent has taken a message with this text, which its record does not show yet."""
        sending = (each for each in self._report.in_flight if each.status == "sending")
        message = next((each.id for each in sending if self.stands_for(shown, each)), None)
        self._report.accepted(text=shown, message=message)

    def refused(self, shown: str, reason: str) -> None:
        """Report that the agent refused the message with this text or, with none, the last it took."""
        last = max(self._report.in_flight, key=lambda each: each.sent_at or 0, default=None)
        if message := self.message_in(shown) if shown else last:
            self._report.refused(message.id, reason)

    def taken(self, message: Message) -> None:
        """Show a stand-in for a message that the agent has reacted to, but may never record."""
        if any(message.id == each.id for each in self._report.in_flight):
            item = Item(f"sent-{token(message)}", time.time(), "user", message.prompt)
            if message.is_command:
                self.stand_ins[item.id] = _first_word(item.text)
            self._report.item(item, message=message.id)

    def record(self, item: Item, replaces: str | None = None) -> None:
        """Report an item of the agent's transcript, as the receipt of the message that it stands for."""
        message, is_prompt = None, item.kind == "user" and item.parent is None
        if is_prompt and (stored := self._report.stored_item(item.id)):
            item = replace(item, text=stored.text) if stored.attachments else item
        elif is_prompt:
            replaces = self._stand_in_for(_first_word(item.text))
            found = self.message_in(item.text)
            if found and item.at >= int(found.sent_at or 0) and not same_text(item.text, found):
                message = found.id  # the outbox itself matches the same text, even of an unconfirmed message
                if found.images:  # the agent has put marks for them into the text
                    item = replace(item, text=found.prompt)
        self._report.item(item, replaces=replaces, message=message)

    def _stand_in_for(self, name: str) -> str | None:
        """The id of the stand-in that this command's record replaces.

        An alias is recorded under its command's real name. Older stand-ins will get no record now.
        """
        waiting = list(self.stand_ins)
        is_command = is_slash_command(name) or name.startswith("!")
        alike = [each for each in waiting if is_command and self.stand_ins[each][0] == name[0]]
        found = max(reversed(alike), key=lambda each: self.stand_ins[each] == name, default=None)
        for each in waiting[: waiting.index(found) + 1] if found else waiting:
            del self.stand_ins[each]
        return found


def _first_word(text: str) -> str:
    return "".join(text.split(maxsplit=1)[:1])
