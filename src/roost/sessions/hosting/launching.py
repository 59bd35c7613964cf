"""From a provider's plan to a running holder."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from roost.model import requests, wire
from roost.model.errors import Invalid, NotFound
from roost.model.session import Session
from roost.providers.base import Launch, Provider
from roost.sessions.hosting import pane_reports
from roost.sessions.hosting.hosted import Note, Saved
from roost.terminal.link import end_holder_and_wait
from roost.terminal.runtime import Progress, Runtime
from roost.terminal.spec import Spec


def program(provider: Provider, env: Mapping[str, str]) -> str:
    info = provider.info
    if info.command is None:
        return ""
    found = shutil.which(info.command, path=env.get("PATH"))
    if found is None:
        cure = f"Install it: {info.install_hint}" if info.install_hint else "Install it, or add it to PATH."
        raise NotFound(f"{info.title} is not installed: there is no `{info.command}` on PATH. {cure}")
    return str(Path(found).absolute())


async def start(provider: Provider, launch: Launch, session: Session, request: requests.Launch) -> Runtime:
    """In an emptied folder, of which nothing is left if it fails."""
    folder = launch.folder
    folder.remove()
    folder.create()

    async def run(spec: Spec) -> Runtime:
        spec.cols, spec.rows = request.cols, request.rows
        pane_reports.offer(spec, folder, session.id)
        with suppress(OSError):  # first, so that a crash at any point leaves it recoverable
            folder.write_note(wire.encode(Note(session, Saved(memory=launch.memory))), Progress())
        return await Runtime.launch(folder, spec)

    try:
        planned = provider.plan(launch)
        try:
            return await run(planned)
        except Invalid as error:
            if not (planned.companions and (instead := provider.fallback(launch, str(error)))):
                raise
            await end_holder_and_wait(folder)
            return await run(instead)
    except BaseException:
        folder.remove()
        raise
