"""Allow and Deny in a push notification."""

from dataclasses import replace

import pytest

from roost.model.approval import ALLOW, DENY, Answer, Approval, Choice
from roost.model.buttons import Tap, buttons, tapped
from roost.model.errors import Conflict
from roost.providers.claude import requests as claude
from roost.providers.codex import approvals as codex
from tests.workspace.device import Device
from tests.workspace.receiver import Receiver, Subscriber

ALWAYS = Choice("always", "Always", "allow_always")
COMMAND = Approval("1", "tool", "Bash", [ALWAYS, ALLOW, DENY], "npm test", call="call", at=1.0)


@pytest.mark.parametrize("text", ["npm test", "x" * 54, "git commit -m '로그인 수정'", "가" * 27])
def test_a_short_command_gets_buttons(text):
    assert [choice.effect for choice in buttons(replace(COMMAND, text=text)).choices] == ["allow", "deny"]


@pytest.mark.parametrize(
    "text",
    [
        *("", "x" * 55, "가" * 28, "ls\nrm -rf ~", "ls\rrm", "ls\trm", "rm -rf 'a  b'", "ls ", "ls\u2028rm"),
        *(
            "ls \u202efdp.sh",
            "ls\u200b",
            "ls \u3164",
            "ls \u115f",
            "ls \x1b[8m",
            "ls\u00a0x",
            "ls \U000e0041",
        ),
        *("cp א ב", "curl ex\u0430mple.com", "ls a\u0336", "ls \uff1b rm"),
    ],
)
def test_a_command_that_a_phone_would_not_show_as_it_is_gets_none(text):
    assert buttons(replace(COMMAND, text=text)) is None


@pytest.mark.parametrize(
    "change",
    [
        *({"kind": kind} for kind in ("plan", "question", "dialog", "form")),
        *({"diff": "+x"}, {"title": "Write"}, {"call": None}, {"choices": [ALWAYS, DENY]}),
    ],
)
def test_only_a_command_that_can_be_allowed_once_gets_them(change):
    assert buttons(replace(COMMAND, **change)) is None


def test_agents_own_requests_get_them_only_for_a_plain_command():
    def of_claude(name, **given):
        return buttons(claude.approval_for("1", {"tool_name": name, "tool_input": given}, "call"))

    def of_codex(**params):
        params |= {"itemId": "call", "threadId": "thread", "command": "/bin/bash -lc 'npm test'"}
        message = {"id": 0, "method": "item/commandExecution/requestApproval", "params": params}
        return buttons(replace(codex.request(message, None).approval, call="call"))

    assert of_claude("Bash", command="npm test", description="Run the tests")
    assert not of_claude("Write", file_path="/a", content="")
    assert of_codex(reason="May I run the tests?")
    assert not of_codex(additionalPermissions={"network": {"enabled": True}})


def test_a_tap_answers_once_and_not_a_later_approval_with_the_same_id():
    tap = Tap(buttons(COMMAND).seal, "allow")
    assert tapped([COMMAND], tap) == ("1", Answer("allow"))
    for later in (replace(COMMAND, at=2.0), replace(COMMAND, text="rm -rf ~")):
        with pytest.raises(Conflict, match="Too late"):
            tapped([later], tap)


def test_a_pushed_button_outlives_a_restart_but_not_its_approval_or_its_device(roost):
    phone, session = Device(roost).sign_in(roost.token), roost.new("demo")

    def tap(pushed, effect):
        return phone.post(
            f"sessions/{session}/taps", json={"seal": pushed["buttons"]["seal"], "effect": effect}
        )

    with Receiver() as service:
        subscriber = Subscriber(service.url)
        phone.post("notifications/push", json=subscriber.subscription).raise_for_status()

        def ask():
            roost.client.send(session, "approve make release")
            while (pushed := subscriber.decrypt(service.next().body))["reason"] != "approval":
                pass
            return pushed

        first = ask()
        assert first["text"] == "Bash: make release"
        roost.kill()
        roost.start()
        roost.approval(session)
        assert tap(first, "allow_always").status_code == 400
        assert tap(first, "deny").status_code == 204
        roost.rest(session)
        assert roost.texts(session, "assistant")[-1] == "You denied it."

        second = ask()
        late = tap(first, "allow")
        assert late.status_code == 409 and "answered nothing" in late.json()["error"]
        roost.cli("devices", "--revoke", phone.id)
        assert tap(second, "allow").status_code == 401
        assert roost.client.session(session).approvals
