"""How much a session may do without asking a person, and the ways in which that could be widened."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from roost.model.directing import ACCESS, Access, is_wider
from roost.model.session import Capability, Session
from roost.providers.base import Provider


def least(provider: Provider | None, session: Session) -> Access:
    """The access that a session certainly has."""
    gates = [provider and provider.gate_of(session, mode) for mode in _modes(session)]
    return (
        min((gate.access if gate else "ask" for gate in gates), key=ACCESS.index) if session.mode else "ask"
    )


def most(provider: Provider | None, session: Session) -> Access:
    """The access that a session may have. Arguments, or another program, may grant what no mode shows."""
    if provider is None or session.external or session.program:
        return "full"
    launched = [gate for gate in provider.gates.values() if gate.args.split() == session.args][:1]
    if session.args and not launched:
        return "full"
    told = [provider.gate_of(session, mode) for mode in _modes(session)]
    gates = told if session.mode else [*told, launched[0] if launched else None]
    return max((gate.access if gate else "full" for gate in gates), key=ACCESS.index)


def mode_within(provider: Provider, access: Access) -> str | None:
    """The agent's widest mode that stays within this access. Of equals, it is the first."""
    ranks = {mode: gate.access for mode, gate in provider.gates.items() if not is_wider(gate.access, access)}
    return max(ranks, key=lambda mode: ACCESS.index(ranks[mode]), default=None)


def narrowest(provider: Provider) -> Access:
    return min((gate.access for gate in provider.gates.values()), key=ACCESS.index, default="full")


def shows_dialogs(capabilities: Sequence[Capability]) -> bool:
    """Whether Roost knows when such a program asks something. In any other, a message could be the answer."""
    return "send" in capabilities and ("approve" in capabilities or "dialogs" in capabilities)


def is_within(folder: str | Path, outer: str | Path) -> bool:
    return Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(outer))


def changed_settings(provider: Provider, folder: str, top: str, since: float) -> Path | None:
    """A project setting, from `folder` up to `top`, that has changed after `since`. It blocks."""
    real = Path(folder).resolve()
    folders = [each for each in (real, *real.parents) if is_within(each, top)]
    paths = (path for each in folders for name in provider.project_settings for path in _tree(each / name))
    return next((path for path in paths if _changed_at(path) > since), None)


def _modes(session: Session) -> list[str]:
    return [mode for mode in (session.mode, session.pending_mode) if mode]


def _tree(path: Path) -> Iterator[Path]:
    yield path
    yield from path.rglob("*") if path.is_dir() else ()


def _changed_at(path: Path) -> float:
    """When a file or a link's target last changed, by the inode's time, which no program can set back."""
    with suppress(OSError):
        return max(path.lstat().st_ctime, path.stat().st_ctime)
    return 0.0
