"""`roost doctor`, `roost providers`, and Python plug-ins."""

import json

import pytest

from roost.providers import registry
from tests.rig import more_agents

PLUG_IN = """
from roost.model.health import Check
from roost.model.provider import ProviderInfo
from roost.providers.base import Provider

class Echo(Provider):
    info = ProviderInfo("echo", "Echo", ["terminal", "screen", "stop"], "unverified", command="cat")

    async def checks(self, env):
        return [Check("echo", "warning", "It has no ears", "Buy some.")]

PROVIDERS = [Echo()]
"""


def install(site, name, source):
    """A distribution, laid out as pip leaves it."""
    (info := site / f"{name}-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[roost.providers]\n{name} = {name}\n")
    (site / f"{name}.py").write_text(source)


def doctor(roost, **env):
    done = roost.run("doctor", "--json", env={"PATH": "/nowhere"} | env)
    checks = json.loads(done.stdout)
    assert all(check["cure"] for check in checks if check["status"] in ("warning", "problem"))
    return done.returncode, checks


def about(checks, subject):
    return [check for check in checks if check["subject"] == subject]


def test_a_plug_in_is_hosted_and_checked_and_a_broken_one_shows_in_doctor(stopped_roost):
    roost, site = stopped_roost, stopped_roost.folder / "site"
    install(site, "roost_echo", PLUG_IN)
    install(site, "roost_broken", "import a_missing_module")
    install(site, "roost_twin", PLUG_IN.replace('"echo"', '"shell"'))
    roost.env["PYTHONPATH"], roost.expects_faults = str(site), True
    session = roost.start().cli("new", "echo")
    roost.type(session, "hello")
    roost.wait_for_screen(session, "hello")
    assert ["echo", "unverified", "-", "yes"] in [
        row.split()[:4] for row in roost.cli("providers").splitlines()
    ]
    status, checks = doctor(roost)
    [broken], [twin] = about(checks, "roost_broken"), about(checks, "roost_twin")
    assert status == 1 and "a_missing_module" in broken["text"] and "uninstall roost_broken" in broken["cure"]
    assert "already a provider named 'shell'" in twin["text"]
    assert about(checks, "echo")[-1]["cure"] == "Buy some."


def test_agents_that_are_not_installed_are_no_problem(shared_roost):
    status, checks = doctor(shared_roost)
    assert status == 0
    assert [about(checks, subject)[0]["status"] for subject in ("daemon", "home", "sqlite")] == ["ok"] * 3
    assert "npm install" in about(checks, "gemini-acp")[0]["cure"]


@pytest.mark.parametrize(
    ("script", "found", "said"),
    [
        ("echo v99.1.0", "warning", "99.1.0 at"),
        ("echo env: node: not found >&2; exit 127", "problem", "node: not found"),
    ],
)
def test_another_version_is_a_warning_and_a_program_that_fails_a_problem(
    shared_roost, tmp_path, script, found, said
):
    (tmp_path / "opencode").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "opencode").chmod(0o700)
    status, checks = doctor(shared_roost, PATH=str(tmp_path))
    check = about(checks, "opencode-acp")[0]
    assert (
        (check["status"], status) == (found, found == "problem") and said in check["text"] and check["cure"]
    )


def test_a_home_that_others_can_write_in_is_a_problem(shared_roost):
    shared_roost.home.path.chmod(0o777)
    status, checks = doctor(shared_roost)
    shared_roost.home.path.chmod(0o700)
    assert status == 1 and "chmod" in about(checks, "home")[0]["cure"]


def test_doctor_reports_even_when_the_daemon_cannot_start(stopped_roost):
    stopped_roost.home.path.write_text("a file")
    status, checks = doctor(stopped_roost)
    stopped_roost.home.path.unlink()
    assert status == 1 and [check["status"] for check in checks] == ["problem", "problem", "ok"]


@pytest.mark.slow
@pytest.mark.parametrize("further", [False, pytest.param(True, marks=pytest.mark.more_agents)])
def test_each_real_agent_is_the_version_that_its_provider_names_as_tested(shared_roost, further):
    if further:
        more_agents.copilot(shared_roost)
        more_agents.kilo(shared_roost)
    left_out = ("/agents/",) if further else ("/more-agents/", "/vibe/")
    folders = [each for each in shared_roost.env["PATH"].split(":") if not any(x in each for x in left_out)]
    _, checks = doctor(shared_roost, PATH=":".join(folders))
    tested = [provider.info for provider in registry.built_in() if provider.info.tested_version]
    tested = [info for info in tested if info.command and (info.command in more_agents.COMMANDS) == further]
    found = {info.name: about(checks, info.name)[0] for info in tested if info.launchable}
    assert found and not [check for check in found.values() if check["status"] != "ok"]
