"""The checks of `roost doctor` that need the daemon: its database, and each provider's program."""

import asyncio
import logging
import re
import shutil
import subprocess
import time
from collections.abc import Mapping

from roost.model.events import StorageChanged
from roost.model.health import Check
from roost.model.provider import ProviderInfo
from roost.providers.base import Provider
from roost.providers.registry import Registry
from roost.system.tasks import within

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 30
_VERSION = re.compile(r"\d+(?:\.\d+)+(?:-[\w.]+)?")


def of_storage(storage: StorageChanged) -> list[Check]:
    checks = []
    if storage.failure:
        cure = "Agents keep working, and Roost goes on by itself once it can write."
        checks.append(Check("database", "problem", storage.failure, cure))
    if recovery := storage.recovery:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(recovery.at))
        cure = "If it happens again, check the disk. Dismissing the dashboard's notice ends this warning."
        checks.append(Check("database", "warning", f"{when}: {recovery.text}", cure))
    return checks or [Check("database", "ok", "It takes writes")]


async def examine(registry: Registry, env: Mapping[str, str], login: Mapping[str, str]) -> list[Check]:
    """Check each provider's program and set-up.

    `env` is that of whoever asks; `login` is what a session started from the dashboard gets.
    """
    registry.refresh()
    outputs: dict[str, asyncio.Future[str | None]] = {}  # several providers may share a program

    async def program(info: ProviderInfo, command: str) -> Check:
        path = shutil.which(command, path=env.get("PATH"))
        if path is None:
            cure = f"To use it: {info.install_hint or 'install it, or add it to PATH'}"
            return Check(info.name, "note", f"Not installed: there is no `{command}` on PATH", cure)
        if info.tested_version is None:  # an unknown program may do anything when asked for its version
            return Check(info.name, "ok", f"{path}; not tested with Roost")
        if path not in outputs:
            outputs[path] = asyncio.ensure_future(asyncio.to_thread(_version_output, path, env))
        try:
            return _judge(info, path, await outputs[path])
        except ChildProcessError as error:
            cure = f"Install it again: {info.install_hint}" if info.install_hint else "Install it again."
            return Check(info.name, "problem", f"{path} does not run: {error}", cure)

    async def all_of(provider: Provider) -> list[Check]:
        info = provider.info
        checks = [await program(info, info.command)] if info.command else []
        reaches = [shutil.which(info.command or "", path=each.get("PATH")) for each in (env, login)]
        if reaches[0] and not reaches[1]:
            text = f"{reaches[0]} is not on your login shell's PATH, which the dashboard uses"
            checks.append(
                Check(info.name, "warning", text, "Add its folder to PATH in your shell's profile.")
            )
        try:
            return checks + await within(provider.checks(env), _ANSWER_SECONDS)
        except Exception as error:
            log.warning("The checks of %s failed: %r", info.name, error)
            return [*checks, Check(info.name, "warning", f"Its checks failed: {error!r}", "Tell its author.")]

    found = await asyncio.gather(*map(all_of, registry.values()))
    return [check for checks in found for check in checks] + registry.problems


def _version_output(path: str, env: Mapping[str, str]) -> str | None:
    try:
        done = subprocess.run(
            [path, "--version"],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ANSWER_SECONDS,
            encoding="utf-8",
            errors="replace",
        )
    except subprocess.TimeoutExpired:
        return None
    except OSError as error:
        raise ChildProcessError(error.strerror) from error
    if done.returncode:
        raise ChildProcessError(done.stderr.strip().rpartition("\n")[2][:200] or f"status {done.returncode}")
    return done.stdout + done.stderr


def _judge(info: ProviderInfo, path: str, output: str | None) -> Check:
    found = _VERSION.search(output or "")
    if found is None:
        return Check(info.name, "warning", f"{path} did not tell its version", f"Try: {path} --version")
    if found[0] == info.tested_version:
        return Check(info.name, "ok", f"{found[0]} at {path}; the tested version")
    cure = f"It may well work. If a session loses its chat or state, use version {info.tested_version}."
    return Check(info.name, "warning", f"{found[0]} at {path}; tested with {info.tested_version}", cure)
