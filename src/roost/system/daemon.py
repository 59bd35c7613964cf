"""The lock and the address file by which the one daemon of a home is found."""

import fcntl
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from roost.model.errors import Conflict
from roost.system.files import kept_text, private_folder, write_private
from roost.system.home import Home

_LOCK_TRIES = 20  # `is_locked` holds the lock for an instant


class Address(NamedTuple):
    pid: int
    url: str
    """Where programs on this machine reach it."""
    public_url: str
    """Where people do."""


def token(home: Home) -> str:
    private_folder(home.path)
    return kept_text(home.token, lambda: os.urandom(24).hex())


def lock(home: Home) -> None:
    """Take the home's lock, or raise `Conflict`. It is held until this process ends, however it ends."""
    descriptor = os.open(private_folder(home.path) / home.lock.name, os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(_LOCK_TRIES):
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.ftruncate(descriptor, 0)
            for link in _links(home):
                link.unlink(missing_ok=True)
            return
        time.sleep(0.02)
    os.close(descriptor)
    where = f" at {found.url} (pid {found.pid})" if (found := running(home)) else ""
    raise Conflict(f"Roost is already running{where}. Use it, or stop it with `roost shutdown`.")


def announce(home: Home, address: Address) -> None:
    """Write down that the daemon is ready, and where. The file stays, so the next can take the same port."""
    try:
        write_private(home.address, json.dumps(address._asdict()).encode())
        home.lock.write_text(str(address.pid))
    except OSError:  # a full disk still takes a short symbolic link, which needs no block
        for link, value in zip(_links(home), address, strict=True):
            link.unlink(missing_ok=True)
            link.symlink_to(str(value))


def is_locked(home: Home) -> bool:
    with suppress(FileNotFoundError), home.lock.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def last_address(home: Home) -> Address | None:
    try:
        found = json.loads(home.address.read_bytes())
        return Address(found["pid"], found["url"], found["public_url"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def running(home: Home) -> Address | None:
    """The address of the daemon, if one is ready."""
    if not is_locked(home):
        return None
    if (address := last_address(home)) and home.lock.read_text() == str(address.pid):
        return address
    with suppress(FileNotFoundError):
        pid, url, public_url = map(os.readlink, _links(home))
        return Address(int(pid), url, public_url)
    return None


def _links(home: Home) -> list[Path]:
    return [home.address.with_suffix(f".{name}") for name in Address._fields]
