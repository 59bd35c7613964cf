"""The checks of `roost doctor` that need no daemon."""

import os
import shlex
import shutil
import sqlite3
import stat
from contextlib import closing

from roost.model.health import Check
from roost.system.home import Home

_LEAST_FREE_BYTES = 50_000_000


def local_checks(home: Home) -> list[Check]:
    damaged = sorted(home.path.glob(f"{home.database.name}.damaged-*[0-9]"))
    cure = "If you miss a chat, `sqlite3 FILE .recover` may find it. Then delete the file."
    aside = [Check("database", "warning", f"A damaged database was kept as {path}", cure) for path in damaged]
    return [_home(home), _sqlite(), *aside]


def _home(home: Home) -> Check:
    quoted = shlex.quote(str(home.path))
    if not home.path.is_dir() or not os.access(home.path, os.R_OK | os.W_OK | os.X_OK):
        cure = "Set ROOST_HOME to a folder of your own."
        return Check("home", "problem", f"{home.path} is not a folder that you can write in", cure)
    if home.path.stat().st_uid != os.getuid():
        return Check(
            "home", "problem", f"{home.path} is another user's", "Set ROOST_HOME to one of your own."
        )
    if (free := shutil.disk_usage(home.path).free) < _LEAST_FREE_BYTES:
        cure = "Free some disk space: on a full disk Roost refuses messages and new sessions."
        return Check("home", "problem", f"Only {free // 1_000_000} MB are free in {home.path}", cure)
    mode, cure = stat.S_IMODE(home.path.stat().st_mode), f"Run: chmod -R go-rwx {quoted}"
    if mode & 0o022:
        return Check("home", "problem", f"Other users can write in {home.path}", cure)
    if mode & 0o011:
        for path in (home.token, home.database, home.database.with_suffix(".backup"), home.runtimes):
            if path.exists() and path.stat().st_mode & 0o077:
                return Check("home", "problem", f"Other users can read {path}", cure)
    if mode & 0o077:
        return Check("home", "warning", f"Other users can list {home.path}", cure)
    return Check("home", "ok", f"{home.path} is private")


def _sqlite() -> Check:
    version = sqlite3.sqlite_version
    features = {"FTS5": "CREATE VIRTUAL TABLE t USING fts5(x)", "JSON": "SELECT json_valid('1')"}
    with closing(sqlite3.connect(":memory:")) as db:
        for name, statement in features.items():
            try:
                db.execute(statement)
            except sqlite3.OperationalError:
                cure = "Install Roost with a Python whose SQLite has it, such as one from python.org or uv."
                return Check("sqlite", "problem", f"SQLite {version} lacks {name}", cure)
    return Check("sqlite", "ok", f"{version}, with {' and '.join(features)}")
