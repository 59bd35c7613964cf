"""An upgrade costs no agent its work."""

import shutil
from pathlib import Path

import pytest

import roost as package


@pytest.mark.slow
def test_agents_run_through_an_upgrade_that_deletes_the_old_package(stopped_roost):
    roost = stopped_roost
    old, new = (roost.folder / name / "roost" for name in ("old", "new"))
    for copy in (old, new):
        shutil.copytree(Path(package.__file__).parent, copy, ignore=shutil.ignore_patterns("static"))
    with (new / "store/database.py").open("a") as file:
        file.write('MIGRATIONS.append("CREATE TABLE added_later (a);")\n')
    agents_env = dict(roost.env)
    roost.env["PYTHONPATH"] = str(old.parent)
    roost.start()
    claude, demo = (roost.new(name, env=agents_env) for name in ("claude", "demo"))
    roost.client.send(claude, "@@sh touch first ;; @@sh mkdir second ;; @@say Both.")
    roost.client.send(claude, "@@say Queued.")
    pids, approval = [roost.client.session(s).pid for s in (claude, demo)], roost.approval(claude)

    roost.cli("shutdown")
    shutil.rmtree(old)
    roost.env["PYTHONPATH"] = str(new.parent)
    roost.start()

    assert roost.answer(claude, "allow").id == approval.id
    assert roost.answer(claude, "allow").text == "mkdir second"
    assert [roost.rest(claude).pid, roost.ask(demo, "say Here.").pid] == pids
    assert roost.texts(claude, "assistant") == ["Both.", "Queued."]
    assert "error" not in roost.client.screen(claude).lower()
