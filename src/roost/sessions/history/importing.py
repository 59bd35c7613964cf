"""Reading one file that the user names."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from roost.model.errors import Conflict, Invalid, NotFound
from roost.model.history import Import
from roost.model.item import Item
from roost.model.session import Session
from roost.providers.base import Provider
from roost.providers.history import History
from roost.sessions.conversations import Conversations
from roost.sessions.history.parts import Part
from roost.sessions.history.progress import Job
from roost.sessions.history.reading import Agent, Reading, set_resumable
from roost.sessions.history.retention import cutoff
from roost.sessions.history.source import in_thread
from roost.sessions.hosting.homes import home_in


async def import_file(conversations: Conversations, env: Mapping[str, str], request: Import) -> Session:
    path, roster = Path(request.path), conversations.roster
    if not path.is_absolute() or "\0" in request.path:
        raise Invalid(f"{request.path!r} is not a full path. Give one that begins with /.")
    try:
        provider, history = await in_thread(_reader_of, path, list(roster.providers.values()))
        first = await in_thread(next, history.read(str(path), None))
        native_id = first.facts.native_id
        own = await in_thread(history.locate, native_id, env) if native_id else None
        with Job(roster.log, request.job, long=first.done * 4 < first.total) as job:
            reading = _Importing(conversations, Agent(provider, history, env), str(path), native_id, own, job)
            finished = await reading.run(from_start=True)
    except FileNotFoundError as error:
        raise NotFound(f"There is no file {path}. Check the path.") from error
    except OSError as error:
        raise Invalid(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from error
    session = reading.session() or conversations.driven(reading.native_id)
    if session is None and not finished:
        raise Conflict("The conversation was deleted while it was being read. Import it again.")
    if session is None:
        raise Invalid(
            f"{path} is a transcript of {reading.info.title} with no messages in it. Choose another file."
        )
    if session.archived and session.active_at < cutoff(roster.log):
        raise Conflict(
            "The conversation is older than history is kept. Raise that in Settings, then import it."
        )
    return session


def _reader_of(path: Path, providers: list[Provider]) -> tuple[Provider, History]:
    path.stat()
    if not path.is_file():
        raise Invalid(f"{path} is not a file. Name one transcript.")
    readers = [(provider, provider.history) for provider in providers if provider.history]
    for provider, history in readers:
        if history.recognises(path):
            return provider, history
    agents = ", ".join(provider.info.title for provider, _ in readers)
    raise Invalid(f"{path} is not a transcript that Roost can read. Give a session file of one of: {agents}.")


class _Importing(Reading):
    def __init__(
        self,
        conversations: Conversations,
        agent: Agent,
        location: str,
        native_id: str | None,
        own: str | None,
        job: Job,
    ) -> None:
        """`own` is where the agent itself has the conversation."""
        super().__init__(conversations, agent, location, native_id)
        self._own, self._job = own, job

    def deleted_at(self) -> None:
        """None, because asking for a conversation by name overrules its deletion."""

    def is_worth_listing(self, items: Iterable[Item]) -> bool:
        return any(items)

    def locate(self, session: Session) -> None:
        if session.transcript_path is None and session.external and session.state == "ended":
            session.transcript_path = self._own
            session.home_variables = home_in(self.agent.provider, self.agent.env) if self._own else {}
            set_resumable(session, self.info, self._own is not None)

    def on_step(self, part: Part) -> None:
        self._job.report(f"Importing {Path(self.location).name}", part.done, part.total)
