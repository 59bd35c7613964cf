"""Replays what real agents did through their drivers, with no process and no sleep.

A case's `expected.txt` lists each state that the session goes through, with how each turn ends, and then
the chat.
"""

import json
import re
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from roost.model import transitions
from roost.model.item import updated
from roost.model.session import Session
from roost.providers import registry
from roost.store import database
from roost.store.tables import Tables
from roost.system.home import Home
from roost.terminal import status
from roost.terminal.folder import RuntimeFolder
from roost.terminal.runtime import Progress, SideRecord
from roost.terminal.screen import Screen
from tests.golden.cases import CASES
from tests.golden.record import FOLDER

PROVIDERS = registry.load()


class Listener:
    """The least of a `Reporter`: it writes down what it is told."""

    in_flight = ()

    def __init__(self, provider, folder):
        self.session = Session("s", provider, "machine", str(folder / "work"))
        self.db = database.connect(folder / "db")
        self.items, self.claims, self.story = Tables(self.db, "machine").items, {}, []

    def __getattr__(self, name):
        return lambda *args, **fields: None

    def state(self, state, source, label=None):
        self.claims = {key: claim for key, claim in self.claims.items() if key != source}
        self.claims |= {source: transitions.Claim(state, label)} if state else {}
        transitions.decide(self.session, self.claims, 0)

    def open_approval(self, approval):
        self.session.approvals = [approval]

    def close_approval(self, approval_id):
        self.session.approvals = [each for each in self.session.approvals if each.id != approval_id]
        transitions.decide(self.session, self.claims, 0) if self.claims else None

    def turn_ended(self, outcome):
        self.story.append(f"the turn {'is ' + outcome if isinstance(outcome, str) else 'has failed'}")

    def identity(self, native_id, transcript_path=None):
        self.session.native_id, self.session.transcript_path = native_id, transcript_path

    def describe(self, **details):
        self.session = replace(self.session, **details)

    def stored_item(self, item_id):
        return self.items.get("s", item_id)

    def item(self, item, *, replaces=None, message=None):
        self.items.put("s", updated(self.stored_item(item.id), item), replaces)

    def prompts(self):
        return self.items.prompts("s")

    def note_state(self):
        session = self.session
        more = [session.label if session.state == "working" else None, session.limitation]
        more += [f"asks {each.text}" for each in session.approvals] + [
            each.text for each in session.background
        ]
        line = ", ".join(filter(None, [session.state, *more]))
        if line != next(
            (each for each in reversed(self.story) if not each.startswith("the turn")), "starting"
        ):
            self.story.append(line)

    def chat(self):
        for item in self.items.before("s", None, 100).items:
            text = (
                f"{item.tool.name} {item.tool.status}" if item.tool else item.text.strip().partition("\n")[0]
            )
            yield f"{'undone ' * item.undone}{item.kind}: {text[:70].strip()}"


def replay(name, folder, cleanup, then_resume=False):
    text = (Path(__file__).parent / name / "signals.jsonl").read_text()
    text = text.replace(
        ".qwen/projects/-scratch", f".qwen/projects/{re.sub('[^a-zA-Z0-9]', '-', str(folder))}"
    )
    signals = [json.loads(line) for line in text.splitlines()]
    start, *signals = (
        each if "output" in each else json.loads(json.dumps(each).replace(FOLDER, str(folder)))
        for each in signals
    )
    runtime = SimpleNamespace(screen=Screen(120, 36), progress=Progress(), pid=start["pid"], last_typed_at=-1)
    vars(runtime).update(caught_up=True, exited=False, is_watched=False, hang_up=lambda connection: None)
    runtime.folder = RuntimeFolder(Home(folder / "roost").runtimes / "golden")
    (folder / "work").mkdir()

    @cache
    def growing(path):
        """It stays open, as it does in the agent, so that it may be renamed."""
        return cleanup.enter_context(path.open("a", buffering=1))

    report = Listener(name.partition("/")[0], folder)
    driver = PROVIDERS[report.session.provider].driver(report, runtime, start["memory"])
    now = start["at"]
    driver.clock = lambda: now
    for signal in signals:
        while now < signal["at"] - 0.025:  # the looks that the driver's pulse would bring
            now += 0.025
            driver.look()
            report.note_state()
        now = signal["at"]
        deliver(signal, driver, runtime, folder / "home", growing)
        report.note_state()
    driver.close()
    if then_resume:
        runtime.folder = RuntimeFolder(Home(folder / "roost").runtimes / "resumed")
        memory = start["memory"] | {"launched_at": now}
        driver = PROVIDERS[report.session.provider].driver(report, runtime, memory)
        driver.look()
        driver.close()
    story = "\n".join([*report.story, "", *report.chat(), ""])
    report.db.close()
    return story


def deliver(signal, driver, runtime, home, growing):
    match signal:
        case {"output": output}:
            runtime.screen.feed(output.encode())
            driver.on_screen()
        case {"status": given}:
            told = status.Status(**given)
            runtime.progress = Progress(statuses=status.apply(runtime.progress.statuses, told))
            driver.on_status(told)
        case {"side": side}:
            driver.on_side(SideRecord(**side | {"data": side["data"].encode()}))
        case {"file": name}:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            if "lines" in signal:
                growing(home / name).write("".join(f"{json.dumps(line)}\n" for line in signal["lines"]))
            else:
                (home / name).write_text(signal["text"])


@pytest.mark.parametrize("name", CASES)
async def test_the_recorded_signals_give_the_expected_states_and_chat(name, tmp_path):
    with ExitStack() as cleanup:
        story = replay(name, tmp_path, cleanup)
    assert story == (Path(__file__).parent / name / "expected.txt").read_text()


async def test_a_prompt_that_qwen_dropped_is_in_the_chat_again_after_a_resume(tmp_path):
    with ExitStack() as cleanup:
        story = replay("qwen/dropped", tmp_path, cleanup, then_resume=True)
    assert story.endswith("\nuser: use port 8123 @@wait 20\nnotice: Interrupted before the first reply\n")
