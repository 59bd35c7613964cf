"""Files that only their user can read."""

import os
from collections.abc import Callable
from pathlib import Path


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_private(path: Path, data: bytes) -> None:
    """Replace a file with one that only its user can read. Readers never see a part of it."""
    import tempfile  # most commands write nothing, and it is slow to load

    descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(scratch, path)
    except BaseException:
        os.unlink(scratch)
        raise


def kept_text(path: Path, make: Callable[[], str]) -> str:
    """The one-line text in a private file, which is made the first time."""
    if not path.exists() or not path.read_text(encoding="utf-8-sig").strip():
        write_private(path, f"{make()}\n".encode())
    return path.read_text(encoding="utf-8-sig").strip()


def has_room(folder: Path, size: int) -> bool:
    """Whether `size` bytes are free there, and a first block can really be written."""
    import shutil
    import tempfile

    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            return shutil.disk_usage(folder).free >= size and probe.write(os.urandom(4096)) == 4096
    except OSError:
        return False
