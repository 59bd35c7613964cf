"""The tools. Their docstrings and descriptions are what the calling model reads."""

import os
import re
from contextlib import suppress
from typing import Annotated

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from roost.client import Client
from roost.client.following import as_it_is_now, wait_until
from roost.client.transport import route
from roost.mcp import replies
from roost.mcp.replies import Facts, present
from roost.model.changes import Changes
from roost.model.directing import Access, Caller, Instruction, NewChild, Scope
from roost.model.errors import Conflict, NotFound, Unavailable
from roost.model.history import SearchPage
from roost.model.item import Item, ItemPage
from roost.model.message import Message
from roost.model.session import Session
from roost.system import daemon
from roost.system.home import Home

WAIT_SECONDS = 45
"""The longest wait. The least patient agents give up on a tool after a minute."""
_PAGE_ITEMS = 50
HITS = 10
"""The hits in a page of a search. So many of the longest fit a reply."""
_TOKEN_PART = 12

Reference = Annotated[str, Field(min_length=1, max_length=200, description="A session's id, or its name")]
Offset = Annotated[int, Field(ge=0, description="Where to go on, as `more` gave it")]
Position = Annotated[int | None, Field(ge=0, description="An item's `position`")]


class Tools:
    """The tools for one caller. Each asks the daemon, and gives facts that fit a reply."""

    def __init__(self, home: Home, caller: Caller) -> None:
        self._home, self._caller = home, caller
        self._sent: dict[str, Message | None] = {}
        """By session, the last message that the caller has sent. None stands for a first prompt."""

    def masked(self, text: str) -> str:
        """A text without the token, which an agent may have printed, or any part that a cut has left."""
        token = daemon.token(self._home)
        parts = (token[at : at + _TOKEN_PART] for at in range(max(1, len(token) - _TOKEN_PART + 1)))
        return re.sub(f"(?:{'|'.join(map(re.escape, parts))})+", "[token]", text)

    def list_sessions(self, offset: Offset = 0) -> Facts:
        """List the open sessions of coding agents, yours first. Also tells your own access and folder, and
        the agents that can be started, each with the least access that it needs."""
        client, caller = self._client(), self._caller
        scope = client.call(Scope, "POST", "directing/scope", caller)
        sessions = sorted(client.sessions(), key=lambda session: not self._is_child(session))
        shown = replies.fitting(map(replies.of_session, sessions[offset:]))
        end = offset + len(shown)
        return present(
            you=present(session=caller.session, access=scope.access, folder=replies.line(scope.folder)),
            agents=dict(list(scope.agents.items())[:40]),
            sessions=shown,
            total=len(sessions),
            more=end < len(sessions) and f"Call again with offset={end}.",
        )

    def start_session(
        self,
        agent: Annotated[str, Field(description="One of the `agents` that list_sessions gives")],
        prompt: Annotated[str | None, Field(description="Its task. It knows nothing of your chat")] = None,
        access: Annotated[
            Access,
            Field(
                description="What it may change without asking a person; at most your own. ask: nothing. "
                "edit: files in its folder. sandbox: also commands confined to that folder. "
                "auto: a model approves the rest. full: anything."
            ),
        ] = "ask",
        folder: Annotated[str, Field(description="Your folder, or one inside it")] = ".",
        worktree: Annotated[bool, Field(description="Work in a new git worktree, from HEAD")] = False,
        name: str | None = None,
        model: str | None = None,
    ) -> Facts:
        """Start another coding agent as your child. It returns at once; then call wait_for_session."""
        request = NewChild(self._caller, agent, prompt, access, folder, name, model, worktree)
        client = self._client()
        try:
            session = client.call(Session, "POST", "directing/sessions", request)
        except Unavailable as error:
            raise ToolError(f"{error} It may have started: call list_sessions before you retry.") from error
        if prompt is not None:
            self._sent[session.id] = None
        self._caller.started.append(session.id)
        return replies.of_session(session)

    def send_message(self, session: Reference, text: str) -> Facts:
        """Queue a message for a session, which takes it once it is idle; then call wait_for_session.
        It cannot be a command, and never answers an approval or a question: only a person can."""
        path = route("directing", "sessions", _id(self._client(), session), "messages")
        request = Instruction(self._caller, text, os.urandom(6).hex())
        try:
            message = self._client().call(Message, "POST", path, request)
        except Unavailable:  # the daemon may have taken it, and a model's own retry would send it twice
            message = self._client().call(Message, "POST", path, request)
        self._sent[message.session] = message
        return {"message": message.id} | replies.of_session(self._client().session(message.session))

    def wait_for_session(
        self,
        session: Reference,
        seconds: Annotated[float, Field(ge=0, description=f"At most {WAIT_SECONDS}")] = WAIT_SECONDS,
    ) -> Facts:
        """Wait until a session has finished all that it was sent, and give its last reply. The `outcome` is
        done, failed, ended, interrupted (a person has stopped the turn or cancelled your message),
        needs_person (tell your user) or timed_out (call again)."""
        client = self._client()
        session_id = _id(client, session)
        with suppress(TimeoutError, Unavailable):
            wait_until(client, session_id, lambda now: bool(_outcome(now)), min(seconds, WAIT_SECONDS))
        client = self._client()  # the daemon may have gone meanwhile
        now = client.session(session_id)
        facts = {"outcome": _outcome(now) or "timed_out"} | replies.of_session(now)
        if facts["outcome"] == "timed_out":
            return facts | {"more": "It has not finished. Call again to wait longer."}
        is_taken = self._has_taken_last_message(client, session_id)
        if facts["outcome"] == "done" and session_id in self._sent and not (is_taken and now.completed_at):
            facts["outcome"] = "interrupted"
        said = _last_reply(client, session_id) if is_taken else None
        text = self.masked(said.text) if said else ""
        reply = replies.start_of(text)
        rest = said and reply != text and f"item={replies.line(said.id, 1000)!r} and offset={len(reply)}"
        return facts | present(reply=reply, more=rest and f"Call read_session with {rest}.")

    def read_session(
        self,
        session: Reference,
        before: Position = None,
        after: Position = None,
        item: Annotated[str | None, Field(description="Give this one item whole")] = None,
        offset: Offset = 0,
    ) -> Facts:
        """Read a session's transcript, oldest first: the newest items, or those before or after a position.
        An item marked `cut` is read whole with `item`."""
        client = self._client()
        session_id = _id(client, session)
        if item is not None:
            return self._piece(replies.whole_text(client.item(session_id, item)), offset)
        path = route("sessions", session_id, "items")
        page = client.call(ItemPage, "GET", path, before=before, after=after, limit=_PAGE_ITEMS)
        for each in page.items:
            each.text = self.masked(each.text)
        step = -1 if after is None else 1
        shown = replies.fitting(map(replies.of_item, page.items[::step]))[::step]
        is_cut = len(shown) < len(page.items)
        ways = [
            shown and (page.more_before or (is_cut and step < 0)) and f"before={shown[0]['position']}",
            shown and (page.more_after or (is_cut and step > 0)) and f"after={shown[-1]['position']}",
        ]
        more = " or ".join(way for way in ways if isinstance(way, str))
        return present(items=shown, more=more and f"Call again with {more}.")

    def get_changes(
        self,
        session: Reference,
        path: Annotated[str | None, Field(description="Give this file's diff")] = None,
        turn: Annotated[str | None, Field(description="`last`, or a turn's number")] = None,
        offset: Offset = 0,
    ) -> Facts:
        """List the files that have changed in a session's git checkout, or give the diff of one."""
        client = self._client()
        asked = route("sessions", _id(client, session), "changes")
        changes = client.call(Changes, "GET", asked, path=path, turn=turn, fresh_overlaps=False)
        if changes.repository is None:
            raise NotFound("That session's folder is not in a git repository.")
        if path is not None:
            if not (file := next((each for each in changes.files if each.path == path), None)):
                raise NotFound("That file has not changed. Without `path`, this lists those that have.")
            return self._piece(file.diff, offset) | present(binary=file.binary, incomplete=file.truncated)
        shown = replies.fitting(map(replies.of_file, changes.files[offset:]))
        end = offset + len(shown)
        return present(
            repository=replies.line(changes.repository, 1000),
            files=shown,
            incomplete=changes.more_files,
            more=end < len(changes.files) and f"Call again with offset={end}.",
        )

    def search_sessions(
        self,
        text: Annotated[str, Field(description="Words that must all occur")],
        agent: str | None = None,
        folder: Annotated[str | None, Field(description="A full path")] = None,
        cursor: Annotated[str | None, Field(description="As `more` gave it")] = None,
    ) -> Facts:
        """Search all conversations of all agents, past ones too, newest first. read_session gives a hit's
        item whole."""
        only = {"provider": agent, "folder": folder}
        page = self._client().call(SearchPage, "GET", "search", text=text, cursor=cursor, limit=HITS, **only)
        hits = [replies.of_hit(hit, page.sessions.get(hit.session)) for hit in page.hits]
        return present(hits=hits, more=page.next and f"Call again with cursor={page.next!r}.")

    def stop_session(self, session: Reference) -> Facts:
        """End a session that you started, which frees its place. Its transcript and files stay."""
        client = self._client()
        path = route("directing", "sessions", _id(client, session), "stop")
        return replies.of_session(client.call(Session, "POST", path, self._caller))

    def _client(self) -> Client:
        """A new client of the daemon, which may have restarted on another port since the last call."""
        return Client.local(self._home)

    def _has_taken_last_message(self, client: Client, session_id: str) -> bool:
        """Whether the caller's last message has reached the agent. Until then a reply is to an older one."""
        with suppress(Conflict):  # the daemon no longer knows it
            if message := self._sent.get(session_id):
                return as_it_is_now(client, message).status == "delivered"
        return True

    def _is_child(self, session: Session) -> bool:
        caller = self._caller
        return session.parent == caller.session if caller.session else session.id in caller.started

    def _piece(self, whole: str, offset: int) -> Facts:
        whole = self.masked(whole)
        text = replies.start_of(whole[offset:])
        end = offset + len(text)
        return {"text": text} | present(more=end < len(whole) and f"Call again with offset={end}.")


def _id(client: Client, reference: str) -> str:
    """The id of the session with this id or name. In a route, a slash in a name would lead astray."""
    return client.id_of(reference) if "/" in reference else client.session(reference).id


def _outcome(session: Session) -> str | None:
    if session.state == "ended":
        return "ended"
    if replies.need_of(session):
        return "needs_person"
    if session.state != "idle" or session.sending:
        return None
    return "failed" if session.failure else None if session.hold else "done"


def _last_reply(client: Client, session_id: str) -> Item | None:
    """The last thing that the agent has said since its last prompt, unless it has dropped that turn."""
    page = client.call(ItemPage, "GET", route("sessions", session_id, "items"), limit=_PAGE_ITEMS)
    spoken = [i for i in page.items if i.kind in ("user", "assistant") and not i.parent]
    return spoken[-1] if spoken and spoken[-1].kind == "assistant" and not spoken[-1].undone else None
