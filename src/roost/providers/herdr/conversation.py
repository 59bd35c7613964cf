"""From what a pane says of its agent's session to the transcript. These calls block."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from roost.herdr.client import Pane
from roost.providers.base import Provider
from roost.providers.history import History


@dataclass(frozen=True)
class Conversation:
    """The conversation of a pane's agent, and where its transcript is."""

    native_id: str
    """Until a transcript tells it, the path that the pane names."""
    history: History | None = None
    location: str | None = None
    """None until the agent has written to it."""
    agent: str | None = None
    """The provider whose history it is."""


def provider_of(pane: Pane, providers: Mapping[str, Provider]) -> Provider | None:
    """The provider that reads this pane's transcripts. Herdr labels an agent with its command."""
    readers = (provider for provider in providers.values() if provider.history)
    return next((p for p in readers if pane.agent in (p.info.name, p.info.command)), None)


def find(pane: Pane, providers: Mapping[str, Provider], env: Mapping[str, str]) -> Conversation | None:
    own = provider_of(pane, providers)
    history = own.history if own else None
    if pane.session_id:
        location = history.locate(pane.session_id, env) if history else None
        return Conversation(pane.session_id, history, location, own.info.name if own else None)
    if path := pane.session_path:
        # A fork of an agent has a label of its own, and the same transcripts.
        for provider in [own] if own else providers.values():
            with suppress(OSError):
                if (reader := provider.history) and Path(path).is_file() and reader.recognises(Path(path)):
                    native_id = next(reader.read(path, None)).facts.native_id or path
                    return Conversation(native_id, reader, path, provider.info.name)
        return Conversation(path, history)
    return None
