"""Tell the Herdr pane that this program runs in what it is doing."""

import atexit
import contextlib
import os
import re
import socket
import threading
from collections.abc import Iterator, Mapping
from typing import Self

from roost.herdr.claim import Claim
from roost.herdr.protocol import MAX_MESSAGE_CHARS, METADATA_SOURCE, STATES, State, display_text
from roost.herdr.sender import METADATA, SESSION, STATE, Params, Sender


class _Reporter:
    def __init__(
        self,
        agent: str,
        *,
        source: str | None = None,
        env: Mapping[str, str] | None = None,
        state_dir: str | os.PathLike[str] | None = None,
        timeout: float = 0.5,
    ) -> None:
        """Take over the pane that `env` names from earlier reporters of this source. Sends nothing yet."""
        if not agent.strip():
            raise ValueError("agent is blank: give the label that Herdr should show")
        if source is None:
            source = "custom:" + re.sub(r"[^A-Za-z0-9._-]", "-", agent)[:70]
        if not METADATA_SOURCE.fullmatch(source):
            raise ValueError(f"source {source!r} must be 1 to 80 ASCII letters, digits or any of :._-")
        self._source = source
        self._lock = threading.RLock()  # a signal handler may report in the middle of a report
        self._state: tuple[State, str | None] | None = None
        self._scopes: dict[object, str | None] = {}
        self._identity: Params = {}
        self._start: Params = {}
        self._name: str | None = None
        self._title: str | None = None
        self._sender: Sender | None = None

        env = os.environ if env is None else env
        socket_path, pane_id = env.get("HERDR_SOCKET_PATH"), env.get("HERDR_PANE_ID")
        if env.get("HERDR_ENV") == "1" and socket_path and pane_id and hasattr(socket, "AF_UNIX"):
            folder = os.path.abspath(_default_state_dir(env) if state_dir is None else state_dir)
            claim = Claim(folder, socket_path, pane_id, source)
            common = {"pane_id": pane_id, "source": source, "agent": agent}
            self._sender = Sender(os.path.abspath(socket_path), common, claim, timeout)
            atexit.register(self._close)

    @property
    def active(self) -> bool:
        """Whether reports are sent: not outside Herdr, once closed, or once a report finds a successor."""
        return self._sender is not None and self._sender.active

    def working(self) -> None:
        """Report that a turn has begun."""
        self.report("working")

    def idle(self) -> None:
        """Report that the turn is over."""
        self.report("idle")

    def report(self, state: State, label: str | None = None) -> None:
        """Set the state outright, as a program does that mirrors another. `label` goes with `blocked`."""
        if state not in STATES:
            raise ValueError(f"state {state!r} is not one of {', '.join(STATES)}")
        with self._update():
            self._state = (state, label if state == "blocked" else None)

    @contextlib.contextmanager
    def blocked(self, label: str | None = None) -> Iterator[None]:
        """Report `blocked`, under the newest label, while any such scope is open.

        Scopes may close in any order.
        """
        scope = object()
        with self._update():
            self._scopes[scope] = label
            self._state = self._state or ("unknown", None)
        try:
            yield
        finally:
            with self._update():
                del self._scopes[scope]

    def session(
        self, *, id: str | None = None, path: str | os.PathLike[str] | None = None, start: str | None = None
    ) -> None:
        """Name the conversation. `start` says how it began, such as `startup`, `resume`, `new` or `fork`."""
        identity = {"agent_session_id": id, "agent_session_path": path and os.path.abspath(path)}
        with self._update():
            self._identity = {key: value for key, value in identity.items() if value}
            self._start = {"session_start_source": start} if start else {}

    def describe(self, *, name: str | None = None, title: str | None = None) -> None:
        """Show `name` in place of the agent's label, and `title` on the pane. What is left out is cleared."""
        with self._update():
            self._name, self._title = name, title

    @contextlib.contextmanager
    def _update(self) -> Iterator[None]:
        if self._sender is None or not self._sender.active:
            yield
            return
        with self._lock:
            yield
            self._sender.want(self._reports())

    def _reports(self) -> dict[str, Params]:
        reports = {SESSION: self._identity | self._start} if self._identity else {}
        label = None
        if self._state:
            state, label = self._state
            if scopes := list(self._scopes.values()):
                state, label = "blocked", next(filter(None, reversed(scopes)), label)
            message = {"message": label[:MAX_MESSAGE_CHARS]} if label else {}
            reports[STATE] = {"state": state, **message, **self._identity}
        # Herdr shows no message, so the label also goes out as metadata. Every field is set or
        # cleared, which wipes out a predecessor's; `applies_to_source` hides all of it after a release.
        label = _one_line(label)
        shown = {
            "display_agent": _one_line(self._name),
            "title": _one_line(self._title),
            "state_labels": label and {"blocked": label},
        }
        reports[METADATA] = {"applies_to_source": self._source}
        for key, value in shown.items():
            reports[METADATA] |= {key: value} if value else {f"clear_{key}": True}
        return reports

    def _flush(self, timeout: float) -> bool:
        return self._sender is not None and self._sender.active and self._sender.flush(timeout)

    def _close(self) -> None:
        if self._sender:
            atexit.unregister(self._close)
            self._sender.close()
            self._sender.join()


class Reporter(_Reporter):
    """Reports to the surrounding Herdr pane, and does nothing outside one.

    Safe to call from any thread. Only `flush` and `close` wait, and no fault of the socket raises.
    """

    def flush(self, timeout: float = 2.0) -> bool:
        """Wait for Herdr to answer everything reported so far, and say whether it did."""
        return self._flush(timeout)

    def close(self) -> None:
        """Drop waiting reports, let the one in flight finish, then release the pane. Also runs at exit."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncReporter(_Reporter):
    """A `Reporter` for asyncio. Only `flush` and `close` are awaited, since nothing else waits."""

    async def flush(self, timeout: float = 2.0) -> bool:
        """Wait for Herdr to answer everything reported so far, and say whether it did."""
        import asyncio

        return self.active and await asyncio.to_thread(self._flush, timeout)

    async def close(self) -> None:
        """Drop waiting reports, let the one in flight finish, then release the pane. Also runs at exit."""
        import asyncio

        if self._sender:
            self._sender.close()  # before the first await, so that cancelling cannot stop the release
            await asyncio.to_thread(self._close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _one_line(text: str | None) -> str | None:
    # Herdr deletes line ends, which would run words together.
    return display_text(" ".join((text or "")[:MAX_MESSAGE_CHARS].split()))


def _default_state_dir(env: Mapping[str, str]) -> str:
    home = env.get("HOME") or os.path.expanduser("~")
    return os.path.join(env.get("XDG_STATE_HOME") or os.path.join(home, ".local", "state"), "herdr-reporter")
