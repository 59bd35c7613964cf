"""A key in a command line reaches the program, and nothing that is shown or stored."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from roost.model.errors import Invalid
from roost.model.events import SessionRemoved
from roost.model.requests import Launch, WorkspaceEdit
from roost.model.workspace import Preset
from roost.server.routes.workspace import edit_workspace
from roost.sessions.hosting.secret_arguments import SecretArguments
from roost.store.log import Log
from tests.rig.waiting import until
from tests.sessions.support import files_holding

PROGRAM = ["sh", "-c", 'echo "$2" >> seen; exec sleep 600', "sh"]


def seen(roost, count):
    file = roost.work / "seen"
    until(lambda: file.exists() and len(file.read_text().split()) == count)
    return file.read_text().split()


def test_a_key_is_masked_everywhere_and_still_given_on_a_resume(roost):
    session = roost.new("shell", *PROGRAM, "--api-key", "DUMMY123", ready="unknown")
    shown = roost.client.session(session)
    assert shown.args[-1].startswith("***") and "--api-key ***" in shown.name
    seen(roost, 1)
    assert files_holding(roost.home.path, "DUMMY123") == ["secret-arguments"]
    assert (roost.home.path / "secret-arguments").stat().st_mode & 0o077 == 0
    roost.client.stop(session)
    roost.kill()
    roost.start()
    roost.client.resume(session, Launch(roost.env))
    assert seen(roost, 2) == ["DUMMY123"] * 2
    roost.client.stop(session)
    roost.client.delete(session)
    until(lambda: not files_holding(roost.home.path, "DUMMY123"))
    with pytest.raises(Invalid, match="give the real value"):
        roost.new("shell", *shown.args)


def test_each_preset_keeps_its_own_key(roost):
    presets = [
        {"name": key[:1], "provider": "shell", "cwd": "/", "args": [*PROGRAM, "--api-key", key]}
        for key in ("ONE-DUMMY", "TWO-DUMMY")
    ]
    for _ in range(2):  # the dashboard sends back what it was given
        presets = json.loads(roost.client.request("PATCH", "workspace", {"presets": presets}))["presets"]
    assert files_holding(roost.home.path, "DUMMY") == ["secret-arguments"]
    for preset in presets:
        roost.new("shell", *preset["args"], ready="unknown")
    assert sorted(seen(roost, 2)) == ["ONE-DUMMY", "TWO-DUMMY"]


async def test_a_presets_key_is_not_cleared_away_while_the_preset_is_being_saved(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        secrets = SecretArguments(tmp_path / "secret-arguments", log, {})
        log.append(SessionRemoved("other"))
        edit = WorkspaceEdit(presets=[Preset("p", "shell", "/", args=["--api-key", "DUMMY"])])
        saved = await edit_workspace(SimpleNamespace(log=log, secret_arguments=secrets), edit)
        assert secrets.revealed(saved.presets[0].args) == ["--api-key", "DUMMY"]
