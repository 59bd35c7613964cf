"""What is particular to SSH: starting the far daemon, saying what is wrong, and watching each other."""

import json
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from roost.client import machines
from roost.model.errors import Conflict, Invalid, Unavailable
from roost.model.machine import GREETING, NewMachine
from roost.system import daemon
from tests.machines.pair import assert_same
from tests.machines.servers import Sshd, free_port, introduce, make_key
from tests.rig.roost import ROOST, Roost
from tests.rig.waiting import PATIENCE, until

pytestmark = pytest.mark.slow

HABITS = {
    "tunnel": ["SessionType none", "ForkAfterAuthentication yes", "StdinNull yes"],
    "desk": [
        "RemoteCommand tmux",
        "RequestTTY force",
        "PermitLocalCommand yes",
        "LocalCommand touch $HOME/local",
    ],
}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ssh")
    with Roost(folder / "far") as far, Roost(folder / "near") as near:
        near.env["ROOST_LINK_RETRY_SECONDS"] = "0"
        with Sshd(folder / "near-sshd", near) as near_sshd:
            introduce(far, "near", near_sshd)
            without_roost = f"{far.folder}/ssh:/usr/bin:/bin"
            with (
                Sshd(folder / "sshd", far) as sshd,
                Sshd(folder / "bare", far, PATH=without_roost) as bare,
                Sshd(folder / "gate", far, jump_to=sshd) as gate,
            ):
                sharing = ["ControlMaster auto", f"ControlPath {folder}/@%n"]
                introduce(near, "shared", sshd, settings=sharing)
                introduce(near, "gate", gate, settings=sharing)
                introduce(near, "behind", sshd, settings=["ProxyJump gate"])
                introduce(near, "two-behind", sshd, settings=["ProxyJump gate,gate-again"])
                introduce(near, "gate-again", gate)
                introduce(near, "unknown-key", sshd, key=make_key(folder / "no-use"), settings=sharing)
                for alias, settings in HABITS.items():
                    introduce(near, alias, sshd, settings=settings)
                introduce(near, "far", sshd)
                introduce(near, "itself", near_sshd)
                introduce(near, "bare", bare)
                introduce(near, "stranger", sshd, host_key="")
                introduce(near, "changed", sshd, host_key=bare.host_key())
                introduce(
                    near, "locked", sshd, key=make_key(folder / "other-key"), settings=["LogLevel QUIET"]
                )
                introduce(near, "off", sshd, port=free_port())
                yield near.start(), far
                near.kill()
                far.kill()


def state_of(roost, name):
    return machines.find(roost.client, name).state


def script(roost, name, text):
    (path := roost.user_home / name).write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return f"~/{name}"


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("stranger", "host key of stranger is not known yet. Run `ssh stranger`"),
        ("changed", "host key of changed has changed. Run `ssh changed`"),
        ("locked", "locked refused the login.*`ssh-copy-id locked`"),
        ("off", "no connection to off .*Connection refused.*Check that `ssh off` works"),
    ],
)
def test_a_failed_login_says_what_to_do(both, target, message):
    with pytest.raises(Unavailable, match=message):
        machines.add(both[0].client, NewMachine(target))
    assert len(machines.machines(both[0].client)) == 1


def test_a_missing_roost_says_what_to_do(both):
    error = both[0].refused("machine", "add", "bare", "--command", "/nowhere/roost")
    assert "Roost is not installed on bare" in error and "--command" in error


@pytest.mark.parametrize(
    ("program", "theirs"),
    [
        (f"""echo '{GREETING}{{"protocol": 99, "version": "9.0"}}'; cat""", "Roost 9.0"),
        ("""echo "roost: There is no command 'machine'." >&2; exit 1""", "an older Roost"),
    ],
)
def test_a_wrong_version_says_what_to_do(both, program, theirs):
    near, far = both
    with pytest.raises(Unavailable, match=f"far has {theirs}.*Install the same version on both"):
        machines.add(near.client, NewMachine("far", command=script(far, "other version", program)))


def test_a_machine_that_greets_with_an_earlier_protocol_is_followed(both):
    near, far = both
    program = f"""echo '{GREETING}{{"protocol": 1}}'; {ROOST} "$@" | (read blank; read greeting; exec cat)"""
    assert (
        machines.add(near.client, NewMachine("far", "box", script(far, "earlier", program))).state == "online"
    )
    machines.remove(near.client, "box")


@pytest.mark.parametrize("target", ["", "-oProxyCommand=true", "two words", "host;true"])
def test_a_target_is_never_an_option_or_a_command(both, target):
    with pytest.raises(Invalid, match="not an SSH target"):
        machines.add(both[0].client, NewMachine(target))


def test_a_machine_cannot_watch_itself(both):
    with pytest.raises(Conflict, match="itself is this machine"):
        machines.add(both[0].client, NewMachine("itself"))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def users_own_ssh(roost, *arguments):
    """A login that stays open. Gives a function that says whether it still answers."""
    argv = [roost.folder / "ssh/ssh", *arguments, "cat"]
    with subprocess.Popen(
        argv, env=roost.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as ssh:

        def answers():
            return ssh.poll() is None and ssh.stdin.write(b"x") and ssh.stdout.read(1) == b"x"

        assert answers()
        yield answers


@pytest.mark.parametrize(
    ("target", "users_host"), [("shared", "shared"), ("behind", "gate"), ("two-behind", "gate")]
)
def test_closing_a_link_ends_none_of_the_users_logins(both, target, users_host):
    near, _ = both
    machines.add(near.client, NewMachine(target, "box"))
    with users_own_ssh(near, users_host) as answers:
        below = psutil.Process(daemon.running(near.home).pid).children(recursive=True)
        links = [child for child in below if child.name() == "ssh"]
        machines.remove(near.client, "box")
        until(lambda: all(map(has_ended, links)))
        assert links and answers()


def test_a_login_that_only_the_user_can_make_is_shared(both):
    near, _ = both
    with users_own_ssh(near, "-i", near.folder.parent / "sshd/user", "unknown-key") as answers:
        assert machines.add(near.client, NewMachine("unknown-key", "box")).state == "online"
        machines.remove(near.client, "box")
        assert answers()


@pytest.mark.parametrize("target", HABITS)
def test_settings_for_the_users_own_logins_do_not_apply(both, target):
    near, _ = both
    assert machines.add(near.client, NewMachine(target, "box")).state == "online"
    machines.remove(near.client, "box")
    assert not (near.user_home / "local").exists()


def test_the_far_daemon_is_started_but_a_shutdown_stands_until_reconnect(both):
    near, far = both
    far.kill()
    (far.user_home / ".local/bin").mkdir(parents=True)  # where pipx and uv put it
    script(far, ".local/bin/roost", f'printf "a noisy profile"; exec {ROOST} "$@"')
    assert "online" in near.cli("machine", "add", "bare", "--name", "box")
    assert daemon.running(far.home)
    with pytest.raises(Conflict, match="listed already, as box"):
        machines.add(near.client, NewMachine("far"))

    far.cli("shutdown")
    until(lambda: state_of(near, "box") == "offline")
    assert "Roost was shut down on bare" in machines.find(near.client, "box").problem
    assert not daemon.running(far.home)
    near.cli("machine", "reconnect", "box")
    assert state_of(near, "box") == "online"
    machines.remove(near.client, "box")


def test_two_machines_that_watch_each_other_make_no_loop(both):
    near, far = both
    machines.add(near.client, NewMachine("far", "box"))
    machines.add(far.client, NewMachine("near", "desk"))
    here, there = near.new("demo"), far.new("demo")
    for roost, session in ((near, there), (far, here)):
        until(lambda: len(roost.client.sessions()) == 2)  # noqa: B023
        roost.ask(session, "say across")
    assert_same(near, far)
    assert_same(far, near)
    for roost in both:
        assert sorted(session.id for session in roost.client.sessions(history=True)) == sorted([here, there])
        assert roost.texts(here, "user") == roost.texts(there, "user") == ["say across"]

    until(lambda: not heard_during_round_trips(near, far, here, there))


def heard_during_round_trips(near, far, here, there):
    """Each would carry an echo once more, so with a loop the log never stands still."""
    heard = set()
    with near.client.socket("events") as socket:
        while json.loads(socket.recv(PATIENCE))["type"] != "caught_up":
            pass
        for _ in range(10):
            near.client.screen(there)
            far.client.screen(here)
        socket.send("ping")
        while (event := json.loads(socket.recv(PATIENCE)))["type"] != "caught_up":
            heard.add(event["type"])
    return heard & {"session", "item", "message", "transcript"}
