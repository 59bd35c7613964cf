"""The codes beside Roost's sentences, and where the API gives them."""

import json

import httpx
import pytest

from roost.model import events, wire
from roost.model.attention import Attention
from roost.model.item import Item
from roost.model.notification import Notification, notification
from roost.model.session import Session
from roost.sentences.catalog import COMPOSED, ENGLISH, Template, recognise
from roost.sentences.fields import error_with_code, with_codes

TEMPLATES = {code: Template.parse(code, text) for code, text in json.loads(ENGLISH.read_text()).items()}


def coded(value):
    return json.loads(with_codes(wire.encode(value), type(value)))


def test_every_template_is_recognised_as_itself_with_its_values():
    for code, template in TEMPLATES.items():
        values = {slot.removeprefix("+"): f"값{number}" for number, slot in enumerate(template.slots)}
        pieces = zip(template.words, [*values.values(), ""], strict=True)
        text = "".join(words + value for words, value in pieces)
        if not code.startswith(COMPOSED) and not (text.isalpha() and text.islower()):
            sentence = recognise(text)
            assert sentence and (sentence.code, sentence.values) == (code, values), text


def test_a_sentence_within_another_is_coded_without_its_full_stop():
    inner = "This session cannot take messages"
    sentence = recognise(f"A message was refused ({inner}); retry or drop it")
    assert sentence.values == {"reason": inner}
    assert sentence.sentences == {"reason": recognise(f"{inner}.")}


def test_sentences_in_a_row_are_each_coded():
    first, rest = (
        "This session has no terminal.",
        "box is out of reach, so nothing was done. Reconnect it first.",
    )
    assert recognise(f"{first} {rest}").sentences == {"first": recognise(first), "rest": recognise(rest)}


def test_a_value_that_reads_like_a_sentence_stays_text():
    sentence = recognise("Another machine is called Allow. Choose another name.")
    assert (sentence.values, sentence.sentences) == ({"name": "Allow"}, {})


def test_a_sentence_that_only_an_earlier_release_wrote_is_coded():
    assert recognise("A message did not arrive; retry or drop it")


@pytest.mark.parametrize("text", ["", "failed", "API Error: 529 overloaded", "Bash: Stop", "a. " * 1000])
def test_other_text_has_no_code(text):
    assert recognise(text) is None


def test_what_an_agent_says_is_not_coded_though_it_reads_like_roost():
    said = "Context compacted"
    assert "sentences" in coded(Item("i", 0, "notice", said))
    assert "sentences" not in coded(Item("i", 0, "assistant", said))
    assert "sentences" not in coded(events.InboxChanged([Attention("s", "completed", 0, said)]))["inbox"][0]
    assert "text" not in coded(Notification("n", "Done: x", said, "s", "completed"))["sentences"]


def test_a_notification_keeps_the_name_of_its_session_whole():
    name = "work on this and 2 more"
    entry = Attention("s", "error", 0, "The turn failed", others=("t",))
    title = coded(notification(entry, Session("s", "demo", "m", "/", name=name), "box"))["sentences"]["title"]
    on_machine = title["sentences"]["subject"]
    assert title["sentences"]["headline"]["code"] == "error"
    assert on_machine["values"]["machine"] == "box"
    assert on_machine["sentences"]["subject"]["values"] == {"subject": name, "count": "1"}


@pytest.mark.parametrize("body", [b"", b"<html>", b"[[7]]", b'{"hold":3,"label":[],"error":7}'])
def test_a_malformed_answer_of_another_machine_passes_unchanged(body):
    assert with_codes(body, Session) == body == error_with_code(body)


def test_the_api_codes_errors_data_and_events(roost):
    api, signed = f"{roost.url}/api/v1", {"authorization": f"Bearer {roost.token}"}
    with httpx.Client(base_url=api, headers=signed, trust_env=False) as http:
        assert http.get("sessions", headers={"authorization": ""}).json()["code"] == "token_needed"
        missing = http.get("sessions/nope").json()
        assert missing["error"].startswith("No session matches")
        assert (missing["code"], missing["values"]) == ("no_session_matches", {"reference": "'nope'"})
        shell = next(each for each in http.get("providers").json() if each["name"] == "shell")
        assert len(shell["sentences"]["notes"]) == len(shell["notes"])
        assert all(shell["sentences"]["notes"])

        session = roost.new("shell", "cat", ready="unknown")
        roost.client.send(session, "hello")
        roost.until(session, lambda: roost.client.session(session).hold)
        hold = http.get(f"sessions/{session}").json()["hold"]
        assert hold["sentences"]["text"]["code"] == "agent_state_unknown_nothing_typed"
    with roost.client.socket("events") as socket:
        assert json.loads(socket.recv())["sessions"][0]["hold"] == hold
    with roost.client.socket(f"sessions/{session}/terminal") as socket:
        socket.send("{}")
        error = next(frame for frame in socket if isinstance(frame, str) and '"error"' in frame)
        assert json.loads(error)["code"] == "no_control_message"
