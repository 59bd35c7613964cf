"""Past conversations and searches, as the API gives them."""

from dataclasses import dataclass

from roost.model.item import ItemKind
from roost.model.session import Session
from roost.model.wire import Data


@dataclass
class Filter:
    """Narrows a listing or a search. A folder includes those below it; `until` is exclusive."""

    provider: str | None = None
    folder: str | None = None
    since: float | None = None
    until: float | None = None
    machine: str | None = None

    def keeps(self, session: Session) -> bool:
        """Whether a session passes the filter. Its time is that of its last activity."""
        return (
            self.provider in (None, session.provider)
            and self.machine in (None, session.machine)
            and (not self.folder or f"{session.cwd}/".startswith(f"{self.folder.rstrip('/')}/"))
            and (self.since is None or session.active_at >= self.since)
            and (self.until is None or session.active_at < self.until)
        )


@dataclass
class HistoryPage(Data):
    sessions: list[Session]
    total: int
    next: str | None
    """The `cursor` of the following page."""


@dataclass
class HistoryChoices(Data):
    """What there is to filter by. Folders come most recently used first."""

    providers: list[str]
    folders: list[str]


@dataclass
class Hit(Data):
    """An item that a search found."""

    session: str
    item: str
    snippet: str
    kind: ItemKind
    at: float
    undone: bool = False


@dataclass
class SearchPage(Data):
    hits: list[Hit]
    sessions: dict[str, Session]
    """The sessions of these hits, by id."""
    terms: list[str]
    """What each hit contains, whatever its case."""
    next: str | None
    """The `cursor` of the following page."""


@dataclass
class Import(Data):
    """A request to add a transcript to history."""

    path: str
    """The full path of a transcript on the daemon's machine."""

    @property
    def job(self) -> str:
        """The name under which its progress is reported."""
        return f"import:{self.path}"
