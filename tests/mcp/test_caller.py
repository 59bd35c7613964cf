"""The server knows its caller by its processes, whatever the environment says."""

import json
import shlex
import sys

from roost.mcp import caller
from roost.model.directing import Caller

_FIND = (
    "import json; from roost.mcp.caller import find; home, caller = find('full'); "
    "print(json.dumps([str(home.path), caller.session, caller.access]))"
)


def test_inside_a_session_only_its_own_agent_has_its_access(roost, tmp_path):
    find = shlex.join([sys.executable, "-c", _FIND])
    nested = shlex.join(["setsid", "--wait", "sh", "-c", f"{find}; true"])
    ways = [f"env -i HOME={tmp_path} {find}", f"ROOST_SESSION=another {find}", nested]
    ways += [f"ROOST_HOME={tmp_path} {find}"]
    script = f"({'; '.join(ways)}) > {tmp_path}/part; mv {tmp_path}/part {tmp_path}/found"
    session = roost.new("shell", "sh", "-c", script, ready=None)
    roost.until(session, (tmp_path / "found").exists)
    home = str(roost.home.path)
    assert list(map(json.loads, (tmp_path / "found").read_text().splitlines())) == [
        [home, session, None],
        [home, session, None],
        [home, session, "ask"],
        [str(tmp_path), None, "full"],
    ]


def test_a_session_that_only_the_environment_names_lends_no_access(monkeypatch, tmp_path):
    monkeypatch.setattr(caller, "_runtime_held_by", lambda process: None)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROOST_SESSION", "abc")
    assert caller.find("full")[1] == Caller(str(tmp_path), "abc", "ask")
    monkeypatch.delenv("ROOST_SESSION")
    assert caller.find("edit")[1] == Caller(str(tmp_path), None, "edit")
