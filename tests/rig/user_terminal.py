"""The terminal that a person sits at: a real PTY, with a screen that shows what was written to it."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import threading

from roost.terminal.screen import Screen
from tests.rig.waiting import PATIENCE, until

DETACH = "\x1c"
_TAKE_TERMINAL = (
    "import fcntl,os,sys,termios;fcntl.ioctl(0,termios.TIOCSCTTY,0);os.execv(sys.argv[1],sys.argv[1:])"
)


class UserTerminal:
    def __init__(self, roost, *arguments, size=(100, 30), env=None, earlier="", command=None):
        """Run `roost ARGUMENTS` in it, below the text that `earlier` commands left."""
        self._near, self._far = os.openpty()
        self._lock = threading.Lock()
        self._screen = Screen(*size)
        self._screen.feed(earlier.replace("\n", "\r\n").encode())
        self.output = b""
        self.resize(*size)
        self._settings = termios.tcgetattr(self._far)
        self.process = subprocess.Popen(
            [sys.executable, "-ISc", _TAKE_TERMINAL, *(command or roost.command), *arguments],
            env=roost.env | (env or {}),
            cwd=roost.work,
            stdin=self._far,
            stdout=self._far,
            stderr=self._far,
            start_new_session=True,
        )
        self._open = True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()
        self.close()

    def close(self):
        """As closing its window does."""
        if self._open:
            self._open = False
            self._reader.join()
            os.close(self._near)
            os.close(self._far)

    def _read(self):
        while self._open:
            ended = self.process.poll() is not None
            if select.select([self._near], [], [], 0.05)[0]:
                data = os.read(self._near, 65536)
                with self._lock:
                    self.output += data
                    os.write(self._near, self._screen.feed(data))
            elif ended:
                return

    def type(self, keys):
        os.write(self._near, keys.encode())

    def resize(self, cols, rows):
        with self._lock:
            self._screen.resize(cols, rows)
        fcntl.ioctl(self._near, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    def lines(self):
        """The visible rows."""
        with self._lock:
            return self._screen.lines()

    def contents(self):
        """The scrollback and the screen."""
        with self._lock:
            return self._screen.contents()

    def styled(self):
        """The visible rows with their colours, as a multiplexer hands them out."""
        with self._lock:
            return self._screen._format(state=False).decode()

    def answers(self, queries):
        with self._lock:
            return self._screen.feed(queries)

    def wait_for(self, text):
        until(lambda: text in self.contents(), self.contents)

    def exit_status(self):
        status = self.process.wait(PATIENCE)
        self._reader.join()
        return status

    @property
    def has_its_settings(self):
        return termios.tcgetattr(self._far) == self._settings
