"""Steps for a provider's own tests, beyond the contract. Its conftest gives the `subject`."""

import pytest

from roost.client import history as past
from roost.model.history import Filter
from roost.model.requests import Launch, NewMessage
from tests.contract.run import Run
from tests.rig.waiting import until


@pytest.fixture(scope="module")
def shared_run(shared_roost, subject):
    return Run(shared_roost, subject)


@pytest.fixture
def run(shared_run, request):
    """One agent for a module's tests. After a failure the next gets a new one."""
    failures = request.session.testsfailed
    yield shared_run.begin()
    shared_run.finish(keep=request.session.testsfailed == failures)


@pytest.fixture
def start(shared_roost, subject):
    """Starts an agent for this test alone."""
    own = Run(shared_roost, subject)

    def launch(*args, provider=subject.provider, **fields):
        own.id = shared_roost.new(provider, *args, **fields)
        return own

    yield launch
    own.finish(keep=own.id is None)


def resume_found(roost, subject, word):
    """Wait until history has the conversation whose reply is `word`, and continue it."""

    def found():
        listed = past.history(roost.client, Filter(provider=subject.provider)).sessions
        return next((session for session in listed if session.last_line == word and session.archived), None)

    own = Run(roost, subject)
    own.id = until(found).id
    assert [hit.session for page in past.search(roost.client, word, Filter()) for hit in page.hits] == [
        own.id
    ] * 2
    before = chat(own.items())
    roost.client.resume(own.id, Launch(env=roost.env))
    own.ask(subject.say(later := own.word()))
    own.assert_received_once(word, later)
    assert chat(own.items())[:-2] == before
    own.finish(keep=False)


def enter(run, text):
    """Type a line at the agent's terminal, and submit it."""
    run.roost.type(run.id, f"\x1b[200~{text}\x1b[201~\r")


def steer(run, text):
    """Send now into a held turn, and wait until the agent has taken it."""
    message = run.send(NewMessage(text, now=True))
    run.until(lambda: statuses(run) == ["accepted"])
    return message


def statuses(run):
    return [message.status for message in run.client.queue(run.id)]


def chat(items):
    return [(item.id, item.kind, item.text, item.tool and item.tool.status) for item in items]


def read_history(history, location):
    """A conversation's items in their last form, and its facts."""
    batches = list(history.read(str(location), None))
    return list({item.id: item for batch in batches for item in batch.items}.values()), batches[-1].facts


def wrap(roost, command, script):
    """An environment in which `command` is this shell script."""
    folder = roost.folder / f"wrappers-{len(list(roost.folder.glob('wrappers-*')))}"
    folder.mkdir()
    (folder / command).write_text(f"#!/bin/sh\n{script}\n")
    (folder / command).chmod(0o755)
    return roost.env | {"PATH": f"{folder}:{roost.env['PATH']}"}
