"""Where an agent keeps a conversation: the variables, such as `CODEX_HOME`, that a resume must set again."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from roost.model.session import Session
from roost.providers.base import Provider

Variables = dict[str, str | None]
"""None stands for a variable that is not set."""


def home_in(provider: Provider, env: Mapping[str, str]) -> Variables:
    return {name: env.get(name) for name in provider.home_variables}


def with_home(env: Mapping[str, str], home: Variables) -> dict[str, str]:
    return {name: value for name, value in {**env, **home}.items() if value is not None}


def home_of(provider: Provider, session: Session, env: Mapping[str, str]) -> Variables:
    """A session's home variables: as remembered, or else those that lead to its transcript. It blocks."""
    history, path = provider.history, session.transcript_path
    if session.home_variables or not (history and path and session.native_id and provider.home_variables):
        return session.home_variables
    for guess in _guesses(provider, Path(path)):
        guessed = with_home(env, guess)
        is_inside = any(Path(path).is_relative_to(root) for root in history.roots(guessed))
        if is_inside and history.locate(session.native_id, guessed) == path:
            return guess
    return {}


def _guesses(provider: Provider, transcript: Path) -> Iterator[Variables]:
    unset: Variables = dict.fromkeys(provider.home_variables)
    yield {}
    yield unset
    for name in provider.home_variables:
        for folder in transcript.parents[:-1]:
            yield unset | {name: str(folder)}
