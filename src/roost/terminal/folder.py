"""The private folder of one runtime: its sockets, scripts, checkpoint and note."""

import fcntl
import hashlib
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from roost.model import wire
from roost.model.errors import RoostError, Unavailable
from roost.system.files import private_folder, write_private
from roost.terminal.holder import PID_FILE
from roost.terminal.progress import Progress

SOCKET_PATH_LIMIT = 103  # macOS; Linux allows 107


@dataclass(frozen=True)
class RuntimeFolder:
    """The private folder of one holder, with its sockets, scripts, pid and saved state."""

    path: Path

    def create(self) -> None:
        private_folder(self.path)

    def socket_path(self, name: str) -> str:
        """A path to `<name>.sock` that fits a socket address, and is the same after a restart."""
        direct = str(self.path.absolute() / f"{name}.sock")
        if direct.isascii() and len(direct) <= SOCKET_PATH_LIMIT:
            return direct
        link = self._short_link()
        link.parent.mkdir(mode=0o700, exist_ok=True)
        if not _is_private(link.parent):
            raise Unavailable(
                f"{link.parent} is not a private folder of yours. Remove it, or choose a shorter ROOST_HOME."
            )
        with suppress(FileExistsError):
            link.symlink_to(self.path.absolute())
        return str(link / f"{name}.sock")

    def install(self, source: Path) -> Path:
        """Copy a script here, where an upgrade of the package cannot change it under a running agent."""
        target = self.path.absolute() / source.name
        write_private(target, source.read_bytes())
        return target

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        link = self._short_link()
        with suppress(OSError):
            if _is_private(link.parent):
                link.unlink()

    def holder_pid(self) -> int | None:
        """The pid of this folder's holder while it lives. SIGTERM ends its program and then the holder."""
        with suppress(FileNotFoundError, NotADirectoryError), open(self.path / PID_FILE, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(file.read())
        return None

    def write_note(self, note: bytes, progress: Progress) -> None:
        write_private(self.path / "note", b"%d\n%b%b" % (len(note), note, wire.encode(progress)))

    def read_note(self) -> tuple[bytes, Progress] | None:
        """The last saved `Runtime.note` with the progress that it reflects, unless missing or damaged."""
        try:
            length, rest = (self.path / "note").read_bytes().split(b"\n", 1)
            return rest[: int(length)], wire.decode(rest[int(length) :], Progress)
        except (OSError, ValueError, RoostError):
            return None

    def _short_link(self) -> Path:
        # Not TMPDIR: it is long on macOS, and may differ after a restart.
        digest = hashlib.sha256(os.fsencode(self.path.absolute())).hexdigest()
        return Path(f"/tmp/roost-{os.getuid()}") / digest[:20]


def _is_private(folder: Path) -> bool:
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077
