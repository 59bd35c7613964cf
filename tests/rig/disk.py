"""A disk for Roost's home that a test can fill.

It is a real, small tmpfs where the test may mount one. Elsewhere a limit of 0 on file size stands in.
"""

import ctypes
import os
from contextlib import suppress

import psutil

from roost.system import daemon

CLONE_NEWNS, MS_REC, MS_SLAVE, MNT_DETACH = 0x20000, 0x4000, 0x80000, 2


class Disk:
    def __init__(self, roost, megabytes=32):
        self.roost, self._command = roost, roost.command
        self._filler = roost.home.path / "filler"
        self._libc = libc = ctypes.CDLL(None)
        roost.home.path.mkdir(mode=0o700)
        options = f"size={megabytes}m,mode=700".encode()
        self.is_real = not (
            libc.unshare(CLONE_NEWNS)
            or libc.mount(None, b"/", None, MS_REC | MS_SLAVE, None)  # no other process sees the mount
            or libc.mount(b"tmpfs", os.fsencode(roost.home.path), b"tmpfs", 0, options)
        )

    def fill(self):
        if self.is_real:
            with suppress(OSError), self._filler.open("ab", buffering=0) as file:
                while True:
                    file.write(bytes(2**16))
        else:
            self.roost.command = ["/bin/sh", "-c", 'ulimit -S -f 0; exec "$@"', "sh", *self._command]
            self._limit_daemon(0)

    def free(self):
        if self.is_real:
            self._filler.unlink()
        else:
            self.roost.command = self._command
            self._limit_daemon(psutil.RLIM_INFINITY)

    def close(self):
        if self.is_real:
            self._libc.umount2(os.fsencode(self.roost.home.path), MNT_DETACH)

    def _limit_daemon(self, size):
        if address := daemon.running(self.roost.home):
            psutil.Process(address.pid).rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))
