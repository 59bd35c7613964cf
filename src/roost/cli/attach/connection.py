"""One session's terminal socket, kept open across restarts of the daemon."""

import json
import time
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection

from roost.cli.attach.display import Size, TerminalDisplay, TextDisplay, own_size
from roost.client import Client
from roost.client.transport import route
from roost.model import wire
from roost.model.errors import Conflict, Unavailable
from roost.model.session import Session
from roost.system import daemon
from roost.system.home import Home

_RESTART_SECONDS = 2.0  # whoever stopped the daemon may be about to start it with options of their own
_PATIENCE_SECONDS = 60.0
_PAUSE_SECONDS = 0.1


class Connection:
    """Sends keys and sizes to a hosted terminal, and passes its output to a display."""

    def __init__(
        self, client: Client, session_id: str, display: TerminalDisplay | TextDisplay, *, launched: bool
    ) -> None:
        self.client = client
        self._id = session_id
        self._display = display
        self._socket: ClientConnection | None = None
        self._size: Size | None = None  # the hosted terminal's
        self._sets_size = launched
        self._closed = False
        self._open(from_start=launched)

    def type(self, keys: bytes) -> None:
        """Send keys. While the daemon is away they are dropped: later they might answer an unseen dialog."""
        if keys:
            self._send(keys)

    def send_size(self) -> None:
        """Send this terminal's size, which counts only while this viewer is the last to have typed."""
        if size := own_size():
            self._send(json.dumps({"type": "resize", "cols": size[0], "rows": size[1]}))

    def close(self) -> None:
        """Close the socket for good, which makes `show_until_ended` fail."""
        self._closed = True
        if socket := self._socket:
            socket.close()

    def show_until_ended(self) -> Session:
        while True:
            saw_end = self._show()
            if ended := self._reopen():
                if not saw_end:
                    self._show_last_screen()
                return ended

    def _open(self, *, from_start: bool = False) -> None:
        path = route("sessions", self._id, "terminal")
        self._socket = self.client.socket(path, from_start=from_start or None)
        self.send_size()
        if self._sets_size:
            self._send('{"type": "claim"}')

    def _send(self, frame: bytes | str) -> None:
        if socket := self._socket:
            with suppress(ConnectionClosed):
                socket.send(frame)

    def _show(self) -> bool:
        """Show output until the socket closes, and say whether it carried the program's last."""
        snapshot_is_next = False
        with suppress(ConnectionClosed):
            for frame in self._socket or ():
                if isinstance(frame, str):
                    match wire.foreign_object(frame):
                        case {"type": "size", "cols": int(cols), "rows": int(rows)}:
                            self._size = (cols, rows)
                            self._sets_size = self._size == own_size()
                        case {"type": "reset"}:
                            snapshot_is_next = True
                        case {"type": "exit"}:
                            return True
                elif snapshot_is_next and self._size:
                    snapshot_is_next = False
                    self._display.redraw(frame, self._size)
                else:
                    self._display.show(frame)
        return False

    def _reopen(self) -> Session | None:
        """Open the socket again once the daemon answers, or give the session if it has ended."""
        self._socket = None
        home, since = Home.from_environment(), time.monotonic()
        while not self._closed:
            waited = time.monotonic() - since
            if waited > _RESTART_SECONDS or daemon.running(home):
                try:
                    self.client = Client.local(home)
                    if (session := self.client.session(self._id)).state == "ended":
                        return session
                    self._open()
                    return None
                except (Unavailable, Conflict):
                    if waited > _PATIENCE_SECONDS:
                        raise
            time.sleep(_PAUSE_SECONDS)
        raise Unavailable("This terminal has left the session.")

    def _show_last_screen(self) -> None:
        with suppress(Conflict, Unavailable):
            text = self.client.screen(self._id).replace("\n", "\r\n")
            self._display.redraw(f"{text}\r\n".encode(), self._size or own_size() or (120, 36))
