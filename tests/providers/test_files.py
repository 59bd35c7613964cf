"""Providers that a user describes in a TOML file."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from roost.model.errors import Invalid
from roost.model.requests import Launch
from roost.providers import registry
from roost.providers.custom import definition

COMMAND = shlex.join([sys.executable, str(Path(__file__).with_name("reporting_program.py")), "screen"])
FILE = rf"""title = "Little Agent"
command = "{COMMAND}"
start = "--session {{id}}"
resume = ["--continue", "{{id}}"]
interrupt = "ctrl-c"

[[rules]]
state = "blocked"
screen = '\[y/n\]$'
lines = 1
label = "Asks to be sure"

[[rules]]
state = "working"
screen = '^busy'
lines = 1

[[rules]]
state = "idle"
screen = '^ready>'
lines = 1
"""


def write(roost, name, text):
    path = roost.home.path / "providers" / f"{name}.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def test_a_new_file_gives_state_messages_interrupt_and_resume_without_a_restart(shared_roost):
    roost = shared_roost
    write(roost, "little", "\ufeff" + FILE.replace("\n", "\r\n"))
    session = roost.cli("new", "little", "--prompt", "hold gate")
    roost.wait(session, "working")
    (roost.work / "gate").touch()
    assert roost.wait(session, "idle").completed_at
    roost.client.send(session, "ask")
    blocked = roost.wait(session, "blocked")
    assert (blocked.label, blocked.state_source) == ("Asks to be sure", "screen")
    roost.type(session, "y\r")
    roost.client.send(session, "hold never")
    roost.wait(session, "working")
    roost.client.interrupt(session)
    assert not roost.wait(session, "idle").completed_at
    assert roost.texts(session, "user") == ["hold gate", "ask", "hold never"]
    roost.wait_for_screen(session, f"--session {blocked.native_id}")
    roost.client.stop(session)
    roost.client.resume(session, Launch(env=roost.env))
    roost.wait_for_screen(session, f"--continue {blocked.native_id}")
    roost.wait(session, "idle")
    roost.type(session, "ignore\rno rule matches this")
    roost.wait(session, "unknown")


def test_a_program_that_reports_its_state_needs_no_rules(shared_roost):
    write(shared_roost, "bare", f'command = "{COMMAND.replace(" screen", " osc")}"')
    session = shared_roost.new("bare")
    assert shared_roost.ask(session, "hello").state_source == "osc7501"


def test_a_broken_file_is_named_everywhere_and_breaks_nothing_else(shared_roost):
    roost = shared_roost
    path = write(roost, "typo", 'command = "cat"\nresum = "-c"')
    said = f"{path}: key `resum` is unknown"
    assert said in roost.refused("new", "typo")
    listed = roost.run("providers", "--json")
    assert listed.returncode == 0 and said in listed.stderr
    assert "shell" in [info["name"] for info in json.loads(listed.stdout)]
    doctor = roost.run("doctor", env={"PATH": "/nowhere"})
    assert doctor.returncode == 1 and said in doctor.stdout
    roost.new("shell", "cat", ready="unknown")
    write(roost, "typo", 'command = "cat"')
    roost.new("typo", ready="unknown")


def test_a_file_cannot_replace_a_built_in_provider(shared_roost):
    path = write(shared_roost, "shell", 'command = "false"')
    assert "already has a provider" in shared_roost.run("providers").stderr
    shared_roost.new("shell", "cat", ready="unknown")
    path.unlink()


def test_a_session_whose_file_is_gone_keeps_its_terminal_and_shows_no_stale_state(roost):
    path = write(roost, "little", FILE)
    session = roost.new("little")
    roost.kill()
    path.unlink()
    orphan = roost.start().wait(session, "unknown")
    assert "did not load" in orphan.limitation and "send" not in orphan.capabilities
    roost.kill()
    write(roost, "little", FILE)
    roost.start().client.send(session, "hold never")
    assert not roost.wait(session, "working").limitation


RULE = 'command = "a"\n[[rules]]\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "key `command` is missing"),
        ("command = 3", "key `command`: Expected"),
        ("command = []", "key `command` is empty"),
        ('command = "a \'b"', "key `command`: No closing quotation"),
        ("command = aider", "in key `command`"),
        ('command = "a"\ntitle = "open', "in key `title`"),
        ('command = "a"\nresume = "{id}"', "key `start` must give it"),
        ('command = "a"\nenv = {A = 1}', "key `env"),
        ('command = "a"\nprotocol = "acp"\nresume = "-c"', "key `resume` has no use"),
        (RULE + 'state = "busy"', "key `rules[0].state`: must be one of idle, working, blocked"),
        (RULE + 'state = "idle"', "key `rules[0]` needs `screen` or `title`"),
        (RULE + 'state = "idle"\nscreen = "("', "key `rules[0].screen` is not a regular expression"),
        (RULE + 'state = "idle"\nmatch = "a"', "key `rules[0].match` is unknown"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 70_000, "at most 64 KiB"),
        ("\udcff", "not saved as UTF-8"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_each_mistake_is_named(tmp_path, text, said):
    path = tmp_path / "agent.toml"
    path.write_text(text, errors="surrogateescape")
    with pytest.raises(Invalid) as error:
        definition.read(path)
    assert str(error.value).startswith(str(path)) and said in str(error.value)


@pytest.mark.parametrize("name", ["qwen", "qwen-acp", "vibe"])
def test_a_file_takes_the_place_of_a_provider_that_gives_way(tmp_path, name):
    (tmp_path / f"{name}.toml").write_text('command = "cat"')
    providers = registry.load(tmp_path)
    assert (providers[name].info.command, providers.problems) == ("cat", [])
