"""Which reporter speaks for a pane, and the next `seq` it may use.

Per socket, pane and source, a file holds two numbers: the highest `seq` handed out, and the `seq`
that the newest reporter drew when it began. Both only rise. A reporter that finds a later beginning
than its own has a successor. Whatever it still has in flight is numbered below all that the
successor sends, so no lock is held while talking to Herdr.
"""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

LOCK_WAIT = 0.25  # the lock is held for microseconds, unless its holder has been suspended
MAX_MARK = 2**63  # anything above is damage, and would soon overflow Herdr's 64 bits

# The same numbers for this process alone, so that an unusable folder costs only the other processes.
_marks: dict[str, tuple[int, int]] = {}
_marks_lock = threading.Lock()


def _renew_lock() -> None:
    global _marks_lock
    _marks_lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Claim:
    """The right to report for a pane. It supersedes earlier claims to the same socket, pane and source."""

    def __init__(self, folder: str, socket_path: str, pane_id: str, source: str) -> None:
        import hashlib  # loads OpenSSL, which a program outside Herdr should not pay for

        key = "\0".join((os.path.realpath(socket_path), pane_id, source))
        self._path = os.path.join(folder, hashlib.sha256(os.fsencode(key)).hexdigest()[:32])
        self._began: int | None = None
        self.next_seq()

    def next_seq(self) -> int | None:
        """A number above all earlier ones, or None once there is a successor."""
        with _marks_lock, _locked(self._path) as fd:
            seq, newest = map(max, _read(fd), _marks.get(self._path, (0, 0)))
            if self._began is not None and newest > self._began:
                return None
            seq = max(seq + 1, time.time_ns() // 1000)
            if self._began is None:
                self._began = seq
            _marks[self._path] = (seq, self._began)
            if fd is not None:
                with contextlib.suppress(OSError):
                    os.pwrite(fd, b"%020d %020d\n" % (seq, self._began), 0)
            return seq


@contextlib.contextmanager
def _locked(path: str) -> Iterator[int | None]:
    """Open and lock the file, and give its descriptor, or None if it cannot be opened."""
    import fcntl  # absent on Windows, where no reporter is active

    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    except OSError:
        fd = None
    if fd is None:
        yield None
        return
    try:
        deadline = time.monotonic() + LOCK_WAIT
        while time.monotonic() < deadline:  # past it, the marks are still better than none
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.002)
                continue
            except OSError:  # a file system without locks
                pass
            break
        yield fd
    finally:
        with contextlib.suppress(OSError):
            fcntl.flock(fd, fcntl.LOCK_UN)  # closing is not enough if a fork copied the descriptor
        os.close(fd)


def _read(fd: int | None) -> tuple[int, int]:
    if fd is not None:
        with contextlib.suppress(OSError, ValueError):
            seq, newest = map(int, os.pread(fd, 42, 0).split())
            if 0 <= newest <= seq < MAX_MARK:
                return seq, newest
    return 0, 0
