"""A person's comments on lines of code, which are kept with the conversation and sent as one message."""

import asyncio
import os
import re
import secrets
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from roost.model import limits
from roost.model.changes import Comment, NewComment
from roost.model.errors import Conflict, Invalid, NotFound, TooLarge, TooMany
from roost.model.message import Message
from roost.model.requests import NewMessage
from roost.model.wire import whole_characters
from roost.sessions import commands
from roost.sessions.live import LiveSession
from roost.sessions.review.snapshots import LARGEST_FILE, root_of, text
from roost.sessions.review.turns import touch

MOST_COMMENTS = 200
QUOTE_CHARS = 500
_KIND = "comments"
_SPARE_BYTES = 100 * MOST_COMMENTS  # for what the message will say of lines that have changed


@dataclass
class _Kept:
    comment: Comment
    message: str | None = None
    """The message that takes it. This is on disk before the message is, so a crash cannot send it twice."""
    is_done: bool = False
    """Sent or deleted. It is remembered for a while, for requests that are repeated."""
    has_twin: bool = False
    """Another line had the same code, such as a closing brace, so the code does not tell where it went."""


class Comments:
    """The review comments of one session."""

    def __init__(self, live: LiveSession) -> None:
        self._live = live

    async def waiting(self) -> list[Comment]:
        """The comments that have not been sent, each at the line where its code is now."""
        return await asyncio.to_thread(_placed, self._live.session.cwd, self._waiting())

    def add(self, request: NewComment, path: str, quote: str, lines: list[str]) -> Comment:
        """Store a new comment. `lines` are those of its file as it is now."""
        if request.id is not None and not re.fullmatch(rf"[\w-]{{1,{limits.NAME_CHARS}}}", request.id):
            raise Invalid(f"A comment's id has 1 to {limits.NAME_CHARS} letters or digits. Choose another.")
        if request.line < 1:
            raise Invalid("Lines are counted from 1.")
        kept = self._read()
        if earlier := next((each.comment for each in kept if each.comment.id == request.id), None):
            return earlier
        if len(self._waiting()) >= MOST_COMMENTS:
            raise TooMany(f"{MOST_COMMENTS} comments are already waiting. Send them first.")
        quote, words = whole_characters(_quoted(quote)), _checked(request.text)
        comment = Comment(request.id or secrets.token_hex(3), path, request.line, request.side, quote, words)
        has_twin = lines.count(quote) > 1
        self._write([*kept, _Kept(comment, has_twin=has_twin)])
        return comment

    def edit(self, comment_id: str, words: str) -> Comment:
        kept = self._read()
        found = _find(kept, comment_id)
        if found.is_done:
            raise Conflict("That comment was already sent or deleted. Write a new one.")
        found.comment.text = _checked(words)
        self._write(kept)
        return found.comment

    def delete(self, comment_id: str) -> None:
        kept = self._read()
        found = _find(kept, comment_id)
        if found.is_done and found.message:
            raise Conflict("That comment was already sent.")
        found.is_done, found.message = True, None
        self._write(kept)

    async def send(self, ids: list[str] | None) -> Message:
        places = {comment.id: comment for comment in await self.waiting()}
        kept = self._read()  # nothing is awaited from here on, so no other request comes between
        asked = [each for each in kept if each.comment.id in (places if ids is None else ids)]
        if not (chosen := [each for each in asked if not each.is_done]):
            earlier = next((each.message for each in reversed(asked) if each.message), "")
            if message := self._live.outbox.find(earlier):
                return message
            raise Conflict("No comments are waiting. Add one first.")
        comments = [
            replace(places.get(each.comment.id, each.comment), text=each.comment.text) for each in chosen
        ]
        request = NewMessage(as_message(comments), f"comments-{secrets.token_hex(6)}")
        for each in chosen:
            each.message = request.id
        self._write(kept)
        message = commands.send(self._live, request)
        self._live.log.append(self._saving(self._read()))
        return message

    def _waiting(self) -> list[_Kept]:
        return [each for each in self._read() if not each.is_done]

    def _read(self) -> list[_Kept]:
        kept = self._live.log.tables.conversations.record(_KIND, self._live.session.id, list[_Kept]) or []
        for each in kept:
            each.is_done = each.is_done or bool(each.message and self._live.outbox.find(each.message))
        return kept

    def _write(self, kept: list[_Kept]) -> None:
        size = len(as_message([each.comment for each in kept if not each.is_done]).encode())
        if size > limits.MESSAGE_BYTES - _SPARE_BYTES:
            raise TooLarge("The comments would not fit in one message. Shorten this one, or send the others.")
        self._live.log.commit(self._saving(kept), durable=True)
        touch(self._live)

    def _saving(self, kept: list[_Kept]) -> partial[None]:
        done = [
            replace(each, comment=replace(each.comment, quote="", text="")) for each in kept if each.is_done
        ]
        kept = [*done[-MOST_COMMENTS:], *(each for each in kept if not each.is_done)]
        return partial(self._live.log.tables.conversations.put_record, _KIND, self._live.session.id, kept)


def as_message(comments: list[Comment]) -> str:
    parts = ["Please address these review comments. Paths are from the root of the repository."]
    for comment in sorted(comments, key=lambda comment: (comment.path, comment.line)):
        note = " (a removed line, numbered as before)" if comment.side == "old" else ""
        note = " (this line has changed since)" if comment.outdated else note
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", comment.quote))])
        parts.append(
            f"{comment.path}:{comment.line}{note}\n{fence}\n{comment.quote}\n{fence}\n{comment.text}"
        )
    return "\n\n".join(parts)


def from_root(root: Path, folder: str, path: str) -> str:
    """A path as a person gives it, as one from the repository's root."""
    if not path or "\0" in path:
        raise Invalid("A path is empty or has a null character. Give it as the list of changes does.")
    tried = [Path(os.path.normpath(start / path)) for start in (root, Path(folder).resolve())]
    if not (inside := [each for each in tried if each.is_relative_to(root)]):
        raise Invalid("A path leads outside the repository. Give it as the list of changes does.")
    return str(next(filter(os.path.lexists, inside), inside[0]).relative_to(root))


def working_file(root: Path, path: str) -> bytes:
    file = (root / path).resolve()
    if not (file.is_relative_to(root) and file.is_file()):
        raise NotFound(f"The repository has no file {path!r}. `roost changes` lists those that changed.")
    if file.stat().st_size > LARGEST_FILE:
        raise TooLarge(f"{path} is over {LARGEST_FILE // 2**20} MiB. Open it in an editor.")
    return file.read_bytes()


def lines_of(content: bytes) -> list[str]:
    """A file's lines as git counts them, each as it is quoted."""
    return [_quoted(line) for line in text(content).removesuffix("\n").split("\n")] if content else []


def _quoted(line: str) -> str:
    return line.removeprefix("\ufeff").removesuffix("\r")[:QUOTE_CHARS]


def lines_now(root: Path, path: str) -> list[str]:
    """The lines of a file in the checkout, or none if it is gone or cannot be read."""
    try:
        return lines_of(working_file(root, path))
    except (NotFound, TooLarge, OSError):
        return []


def _placed(folder: str, kept: list[_Kept]) -> list[Comment]:
    root = root_of(folder) if kept and os.path.isdir(folder) else None
    for path in {each.comment.path for each in kept}:
        lines = lines_now(root, path) if root else []
        for each in kept:
            if (comment := each.comment).path == path and comment.side == "new":
                places = [number for number, line in enumerate(lines, 1) if line == comment.quote]
                comment.line = places[0] if len(places) == 1 and not each.has_twin else comment.line
                comment.outdated = comment.line not in places
    return [each.comment for each in kept]


def _find(kept: list[_Kept], comment_id: str) -> _Kept:
    if found := next((each for each in kept if each.comment.id == comment_id), None):
        return found
    raise NotFound(f"This session has no comment {comment_id!r}. `roost comment ID` lists them.")


def _checked(words: str) -> str:
    if not words.strip():
        raise Invalid("The comment is empty. Write something.")
    return whole_characters(words.strip())
