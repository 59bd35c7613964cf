"""The service's definition, read by systemd itself, and shell completion in a real bash."""

import plistlib
import subprocess

from roost.system import daemon, service


def test_systemd_reads_the_unit_as_it_is_meant(stopped_roost):
    roost = stopped_roost
    home = str(roost.folder / '집 100% "$HOME"')
    unit = roost.folder / "roost.service"
    unit.write_text(roost.cli("service", "print", "--port", "7000", env={"ROOST_HOME": home}))
    env = roost.env | {"SYSTEMD_LOG_LEVEL": "debug"}
    read = subprocess.run(
        ["systemd-analyze", "--user", "verify", unit], env=env, capture_output=True, text=True
    )
    assert read.returncode == 0, read.stderr
    assert "KillMode: process" in read.stdout and f"Environment: ROOST_HOME={home}\n" in read.stdout
    assert "-m roost serve --host=127.0.0.1 --port=7000" in read.stdout.replace('"', "")


def test_the_launchd_agent_leaves_agents_alive_and_stays_down_after_a_shutdown(stopped_roost):
    agent = plistlib.loads(service.Launchd().definition(["python", "a & b"], {"A": "<"}, stopped_roost.home))
    assert (agent["ProgramArguments"], agent["EnvironmentVariables"]) == (["python", "a & b"], {"A": "<"})
    assert agent["AbandonProcessGroup"] and agent["KeepAlive"] == {"SuccessfulExit": False}


def test_without_a_service_manager_nothing_is_left_and_the_daemon_stays(roost):
    before = daemon.running(roost.home)
    assert "Without a service manager" in roost.refused("service", "install", env={"PATH": "/nowhere"})
    assert not list(roost.user_home.rglob("roost.service")) and daemon.running(roost.home) == before
    assert roost.cli("service", "uninstall") == "No service is installed."


def test_bash_completes_commands_options_agents_and_sessions(roost):
    session = roost.new("demo")
    shell = roost.new("shell", "bash", "--norc", ready=None)
    roost.type(shell, 'eval "$(roost completion bash)"\r')
    for typed, completed in (
        ("roost interr", "roost interrupt"),
        ("roost new cla", "roost new claude"),
        ("roost ls --js", "roost ls --json"),
        (f"roost show {session[:7]}", f"roost show {session}"),
    ):
        roost.type(shell, f"\x15{typed}\t")
        roost.wait_for_screen(shell, completed)
