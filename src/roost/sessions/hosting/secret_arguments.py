"""Keeps the keys, tokens and passwords in a command line out of everything that is stored or shown.

An argument that holds one is replaced by its mask with a random tag, such as `***3f9a1c0d`. The real one is
in a private file, for as long as a session or a preset has that mask, and is read back for each launch.
"""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from roost.model import events, transitions, wire
from roost.model.errors import Invalid, Unavailable
from roost.model.item import one_line
from roost.model.session import Session
from roost.model.workspace import Preset, Workspace
from roost.providers.base import Provider
from roost.providers.driving.arguments import MASK
from roost.sessions.saved import read_note, write_note
from roost.store.log import Log
from roost.system.files import write_private
from roost.terminal.folder import RuntimeFolder

_TAGGED = re.compile(f"{re.escape(MASK)}[0-9a-f]{{8}}")


def command_title(args: list[str]) -> str:
    return " ".join(args)[: transitions.TITLE_CHARS]


def masked_session(session: Session, providers: Mapping[str, Provider]) -> Session:
    """Another machine's session without its secret arguments. Their values are not kept."""
    return _with_args(session, _masked(providers, session.provider, session.args))


class SecretArguments:
    """Swaps secret arguments for tagged masks and back, and keeps the real ones in a private file."""

    def __init__(self, path: Path, log: Log, providers: Mapping[str, Provider]) -> None:
        self._path, self._log, self._providers = path, log, providers
        self._real: dict[str, str] = {}
        self._starting: list[list[str]] = []
        with suppress(OSError, wire.DecodeError):
            self._real = wire.decode(path.read_bytes(), dict[str, str])
        log.listeners.append(self._follow)

    def revealed(self, args: list[str]) -> list[str]:
        for word in args:
            if _TAGGED.search(word) and word not in self._real:
                raise Invalid(
                    f"This machine does not have the secret that {word!r} stands for. "
                    "Start a new session, and give the real value among its arguments."
                )
        return [self._real.get(word, word) for word in args]

    @contextmanager
    def hidden(self, provider: str, args: list[str]) -> Iterator[list[str]]:
        """The arguments to store for a new session. The real ones are kept if it is stored by the end."""
        self._starting.append(shown := self._hide(provider, args))
        try:
            yield shown
        finally:
            self._starting.remove(shown)
            self._log.after_commit(self._forget_unused)

    @contextmanager
    def hidden_presets(self, presets: list[Preset]) -> Iterator[list[Preset]]:
        """The presets to store. Their real arguments are kept if they are stored by the end."""
        with ExitStack() as stack:
            yield [replace(p, args=stack.enter_context(self.hidden(p.provider, p.args))) for p in presets]

    def hide_stored(self, folders: Iterable[RuntimeFolder]) -> None:
        """Mask what is stored in the clear, as format 1 did. If the disk is full, the next start does."""
        records = self._log.tables.records
        with suppress(Unavailable):
            for folder in folders:
                if (note := read_note(folder)) and (
                    shown := self._hide_session(note.session)
                ) != note.session:
                    write_note(folder, replace(note, session=shown))
            changes, is_owed = list(self._hidden_values()), records.get("owed", "mask_arguments", bool)
            if changes or is_owed:
                self._log.commit(partial(self._hide_past_values, found=bool(changes)), *changes)
            if records.get("owed", "vacuum", bool):
                self._log.commit()
                if self._log.tables.erase.free_pages():
                    self._log.commit(partial(records.remove, "owed", "vacuum"))

    def _hidden_values(self) -> Iterator[events.LoggedEvent]:
        for session in self._log.tables.sessions.with_arguments():
            if (shown := self._hide_session(session)) != session:
                yield events.SessionChanged(shown)
        workspace = self._log.tables.workspace()
        presets = [replace(p, args=self._hide(p.provider, p.args)) for p in workspace.presets]
        if presets != workspace.presets:
            yield events.WorkspaceChanged(replace(workspace, presets=presets))

    def _hide_past_values(self, *, found: bool) -> None:
        """Mask the logged events. If a secret was `found` here or elsewhere, free pages may hold it too."""

        def in_workspace(workspace: Workspace) -> Workspace:
            presets = [
                replace(p, args=_masked(self._providers, p.provider, p.args)) for p in workspace.presets
            ]
            return replace(workspace, presets=presets)

        tables = self._log.tables
        if tables.erase.arguments(partial(masked_session, providers=self._providers), in_workspace) or found:
            tables.records.put("owed", "vacuum", True)
        tables.records.remove("owed", "mask_arguments")

    def _hide_session(self, session: Session) -> Session:
        if session.machine != self._log.tables.identity.machine:
            return masked_session(session, self._providers)
        return _with_args(session, self._hide(session.provider, session.args))

    def _hide(self, provider: str, args: list[str]) -> list[str]:
        return _masked(self._providers, provider, args, self._keep)

    def _keep(self, word: str, mask: str) -> str:
        if not (tagged := next((known for known, real in self._real.items() if real == word), None)):
            tagged = mask.replace(MASK, f"{MASK}{secrets.token_hex(4)}")
            self._save(self._real | {tagged: word})
        return tagged

    def _save(self, real: dict[str, str]) -> None:
        try:
            write_private(self._path, wire.encode(real))
        except OSError as error:
            raise Unavailable(f"Cannot write {self._path} ({error.strerror}). Free some space.") from error
        self._real = real

    def _follow(self, event: events.Event, frame: bytes) -> None:
        if self._real and isinstance(event, events.SessionRemoved | events.WorkspaceChanged):
            self._log.after_commit(self._forget_unused)

    def _forget_unused(self) -> None:
        if not self._real:
            return
        sessions, presets = self._log.tables.sessions.with_arguments(), self._log.tables.workspace().presets
        lines = [*self._starting, *(session.args for session in sessions), *(p.args for p in presets)]
        used = {word: self._real[word] for args in lines for word in args if word in self._real}
        if used != self._real:
            self._save(used)


def _masked(
    providers: Mapping[str, Provider],
    provider: str,
    args: list[str],
    tagged: Callable[[str, str], str] = lambda word, mask: mask,
) -> list[str]:
    """The arguments, with what `tagged` gives for each secret one. One that is masked already stays."""
    masks = (providers.get(provider) or Provider()).masked(args)
    return [
        word if mask in (word, _TAGGED.sub(MASK, word)) else tagged(word, mask)
        for word, mask in zip(args, masks, strict=True)
    ]


def _with_args(session: Session, args: list[str]) -> Session:
    """The session with other arguments. A title that was made from them is made again."""
    if args == session.args:
        return session
    title = (
        command_title(args)
        if one_line(session.title) == one_line(command_title(session.args))
        else session.title
    )
    return replace(session, args=args, title=title, name=session.name if session.named else title)
