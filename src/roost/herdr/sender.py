"""One thread that brings a pane up to date, one request at a time."""

import os
import socket
import threading
import time
from typing import Any

from roost.herdr.claim import Claim
from roost.herdr.protocol import decode, encode

SESSION = "pane.report_agent_session"
STATE = "pane.report_agent"
METADATA = "pane.report_metadata"
RELEASE = "pane.release_agent"

RETRY_DELAYS = (0.1, 0.5, 2.0)  # after the last, the next call to the reporter tries again
MAX_REPLY_BYTES = 65536

Params = dict[str, Any]


class Sender:
    """Sends, for each method, the newest wanted parameters that Herdr has not yet acknowledged."""

    def __init__(self, socket_path: str, common: Params, claim: Claim, timeout: float) -> None:
        self._socket_path = socket_path
        self._common = common
        self._claim = claim
        self._timeout = timeout
        self._pid = os.getpid()
        self._changed = threading.Condition()
        self._wanted: dict[str, Params] = {}
        self._acknowledged: dict[str, Params] = {}
        self._failures = 0
        self._resting = True
        self._closing = False
        self._superseded = False
        self._thread = threading.Thread(target=self._run, name="herdr-reporter", daemon=True)
        self._thread.start()

    @property
    def active(self) -> bool:
        # A forked child has a copy of this object, but not the thread and no right to the pane.
        return os.getpid() == self._pid and not self._closing and not self._superseded

    def want(self, reports: dict[str, Params]) -> None:
        """Replace whatever waits. The reports go out in the order given."""
        with self._changed:
            self._wanted = reports
            if self._resting:
                self._failures = 0
                self._resting = False
                self._changed.notify_all()

    def flush(self, timeout: float) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._resting or not self.active, timeout)
            return self.active and self._resting and self._due() is None

    def close(self) -> None:
        if os.getpid() == self._pid:
            with self._changed:
                self._closing = True
                self._changed.notify_all()

    def join(self) -> None:
        self._thread.join(3 * self._timeout)

    def _run(self) -> None:
        while report := self._take():
            method, params = report
            answered = self._send(method, params, self._timeout)
            with self._changed:
                if answered:
                    self._failures = 0
                    self._acknowledged[method] = params
                    continue
                # It may have been applied all the same, so even the earlier value is no repeat now.
                self._acknowledged.pop(method, None)
                self._failures += 1
                if self._failures <= len(RETRY_DELAYS):
                    self._changed.wait_for(lambda: not self.active, RETRY_DELAYS[self._failures - 1])
        self._release()

    def _take(self) -> tuple[str, Params] | None:
        with self._changed:
            while self.active:
                if self._failures <= len(RETRY_DELAYS) and (report := self._due()):
                    return report
                self._resting = True
                self._changed.notify_all()
                self._changed.wait()
            self._changed.notify_all()
            return None

    def _due(self) -> tuple[str, Params] | None:
        return next(((m, p) for m, p in self._wanted.items() if self._acknowledged.get(m) != p), None)

    def _release(self) -> None:
        # A server that just failed to answer still gets the lines, but is hardly waited for.
        timeout = self._timeout / 5 if self._failures else self._timeout
        if STATE in self._wanted and STATE not in self._acknowledged:
            # Herdr ignores a release, `seq` and all, while nobody holds the pane. A report still on
            # its way, ours or a predecessor's, would then take the pane for good. This makes it stale.
            self._send(STATE, {"state": "unknown"}, timeout)
        self._send(RELEASE, {}, timeout)

    def _send(self, method: str, params: Params, timeout: float) -> bool:
        seq = self._claim.next_seq()
        if seq is None:
            self._superseded = True
            return False
        request = {"id": str(seq), "method": method, "params": {**self._common, **params, "seq": seq}}
        try:
            reply = decode(_exchange(self._socket_path, encode(request), timeout)) or {}
        except (OSError, ValueError):
            return False
        error = reply.get("error")
        if isinstance(error, dict):  # a refusal would only be repeated
            return error.get("code") != "server_unavailable"
        return "result" in reply


def _exchange(socket_path: str, line: bytes, timeout: float) -> bytes:
    deadline = time.monotonic() + timeout
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(timeout)
        connection.connect(socket_path)
        connection.sendall(line)
        reply = b""
        while b"\n" not in reply and len(reply) < MAX_REPLY_BYTES:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            connection.settimeout(left)
            if not (chunk := connection.recv(MAX_REPLY_BYTES)):
                break
            reply += chunk
        return reply.partition(b"\n")[0]
