"""From attaching to leaving: keys, signals, and putting the terminal back."""

import os
import select
import signal
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from roost.cli.attach.connection import Connection
from roost.cli.attach.display import TerminalDisplay, TextDisplay
from roost.cli.attach.keys import Keys
from roost.cli.attach.pane import Pane
from roost.client import Client
from roost.model.errors import Invalid, RoostError, Unavailable
from roost.model.session import Session

_STDIN = 0
_LEAVING = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_OUTPUT_ENDED = 0  # travels with the signals' numbers
_END_OF_INPUT = b"\x04"
_PIPED_BYTES = 1 << 20


def attach(client: Client, session: Session, *, launched: bool) -> int:
    """Show a session in this terminal, and give its exit status, or 0 after the detach key.

    Ctrl-Z stops this command; the agent goes on.

    Ctrl-Z stops this command; the agent goes on.
    """
    while (status := Attachment(client, session, launched=launched).run()) is None:
        os.killpg(0, signal.SIGTSTP)
        client, launched = Client.local(), False
        if (session := client.session(session.id)).state == "ended":
            return _exit_status(session)
    return status


class Attachment:
    """One stay of this terminal in a session, until it ends or the user detaches or suspends."""

    def __init__(self, client: Client, session: Session, *, launched: bool) -> None:
        self._session = session
        self._launched = launched
        self._interactive = os.isatty(0) and os.isatty(1)
        # Blind typing could answer an agent's dialog, and the end of input would end somebody's shell.
        self._may_type_piped_input = launched and "approve" not in session.capabilities
        self._piped = 0
        self._line_is_open = False
        self._keys = Keys(suspends=lambda: self._is_agent)
        self._suspending = False
        self._display = TerminalDisplay() if self._interactive else TextDisplay()
        self._connection = Connection(client, session.id, self._display, launched=launched)
        self._ended: Future[Session] = Future()

    def run(self) -> int | None:
        """Pass keys and output until the stay is over. Gives an exit status, or None to suspend."""
        with ExitStack() as stack:
            stack.callback(self._say_if_left_running)
            wakeups, wake = stack.enter_context(_signals())
            if self._interactive:
                stack.enter_context(_raw_mode())
            stack.callback(lambda: self._display.close(mid_screen=not self._has_ended()))
            if self._interactive and self._session.kind != "headless":
                stack.enter_context(self._pane())
            self._connection.send_size()  # it may have changed before signals were heard
            threading.Thread(target=self._show, args=(wake,), daemon=True).start()
            return self._read(wakeups)

    @cached_property
    def _is_agent(self) -> bool:
        """Whether it is an agent. A shell or another plain program gets Ctrl-Z and piped input."""
        with suppress(RoostError):
            providers = self._connection.client.providers()
            return not any(each.takes_command for each in providers if each.name == self._session.provider)
        return True

    def _pane(self) -> Pane:
        connection = self._connection
        return Pane(self._session, lambda: connection.client, self._display.announce, launched=self._launched)

    def _show(self, wake: int) -> None:
        try:
            self._ended.set_result(self._connection.show_until_ended())
        except Exception as error:
            self._ended.set_exception(error)
        os.write(wake, bytes([_OUTPUT_ENDED]))

    def _read(self, wakeups: int) -> int | None:
        # A job in the background would be stopped for reading its terminal.
        reads = self._interactive or not os.isatty(_STDIN) or _is_in_foreground()
        while True:
            if wakeups in select.select([wakeups, _STDIN] if reads else [wakeups], [], [])[0]:
                number = os.read(wakeups, 1)[0]
                if number == _OUTPUT_ENDED:
                    return _exit_status(self._ended.result())
                if number in _LEAVING:
                    return 128 + number
                self._connection.send_size()
            elif not self._interactive:
                reads = self._pass_piped(_read_input())
            elif not (typed := _read_input()):
                return 128 + signal.SIGHUP
            else:
                keys, leaving = self._keys.feed(typed)
                self._connection.type(keys)
                if leaving == "suspend":
                    self._suspending = True
                    self._connection.close()
                    return None
                if leaving:
                    return 0

    def _pass_piped(self, data: bytes) -> bool:
        """Type piped input into a program that may take it, and say whether to read on."""
        if not self._may_type_piped_input or self._is_agent:
            if data:
                _say(f"Piped input is not typed into this session. Use `roost send {self._session.id} -`.")
            return False
        self._piped += len(data)
        if self._piped > _PIPED_BYTES:
            raise Invalid(f"Piped input is over {_PIPED_BYTES >> 20} MiB. Give the program a file instead.")
        self._connection.type(data or _END_OF_INPUT * (1 + self._line_is_open))
        self._line_is_open = not data.endswith(b"\n")
        return bool(data)

    def _has_ended(self) -> bool:
        return self._ended.done() and self._ended.exception() is None

    def _say_if_left_running(self) -> None:
        if self._suspending:
            _say("The agent goes on. `fg` returns to it.")
        elif not self._has_ended():
            _say(f"Detached. `roost attach {self._session.id}` returns to it.")


def _exit_status(session: Session) -> int:
    if session.exit_code is None:
        raise Unavailable(f"The session was {session.end_reason}. `roost resume {session.id}` continues it.")
    return session.exit_code if session.exit_code >= 0 else 128 - session.exit_code


def _say(message: str) -> None:
    with suppress(OSError):
        os.write(sys.stderr.fileno(), f"roost: {message}\n".encode())


def _read_input() -> bytes:
    try:
        return os.read(_STDIN, 65536)
    except OSError:  # how Linux tells that a terminal has closed
        return b""


def _is_in_foreground() -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(_STDIN) == os.getpgrp()
    return False


@contextmanager
def _signals() -> Iterator[tuple[int, int]]:
    """A pipe that carries each signal's number. It stays open, as the output thread may outlast this."""
    wakeups, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    heard = [n for n in _LEAVING if signal.getsignal(n) != signal.SIG_IGN]  # nohup ignores one
    before = {number: signal.signal(number, lambda *_: None) for number in (*heard, signal.SIGWINCH)}
    try:
        yield wakeups, wake
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _raw_mode() -> Iterator[None]:
    before = termios.tcgetattr(_STDIN)
    tty.setraw(_STDIN, termios.TCSADRAIN)  # keeps what was typed ahead
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(_STDIN, termios.TCSADRAIN, before)
