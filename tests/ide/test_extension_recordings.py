"""Replays what the real Roo Code and Cline told their panels, through the page's script and the channel.

The page is read after every single message, which shows each state that a race could. Roost only watches,
as when the user does everything in the panel. The `.txt` beside a recording lists each state that a session
goes through, with how each turn ends, and then its chat.
"""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import roost
from roost.model import wire
from roost.model.approval import DENY, Answer
from roost.model.errors import Conflict
from roost.model.item import Item, cut_off, is_open_call
from roost.providers.ide import catalog, channel
from roost.providers.ide.extensions import Panel
from tests.golden.test_golden import Listener
from tests.ide.panels import recording
from tests.ide.panels.bench import KEY
from tests.ide.panels.cline import Cline
from tests.ide.panels.roo import Roo
from tests.ide.panels.task_panel import LOADED
from tests.rig.roost import TOOLS

BUNDLE = Path(roost.__file__).parent / "static/injected/extensions/panel.js"
RECORDINGS = sorted(recording.FOLDER.glob("*/*.jsonl"))


class Story(Listener):
    """As the daemon does, it keeps tails and cuts off calls once the agent is idle."""

    def __init__(self, provider, folder):
        super().__init__(provider, folder)
        self.tails, self.memory = {}, {}

    def tail(self, item_id, kind, text, *, append):
        before = self.tails[item_id].text if append else ""
        self.tails[item_id] = Item(item_id, 0, kind, before + text)

    def drop_tail(self, item_id):
        self.tails.pop(item_id, None)

    def item(self, item, **options):
        self.drop_tail(item.id)
        super().item(item, **options)

    def state(self, state, source, label=None):
        if state == "idle":
            calls = filter(is_open_call, self.items.before("s", None, 100).items)
            for item in [*self.tails.values(), *map(cut_off, calls)]:
                self.item(item)
        super().state(state, source, label)


class Sessions:
    """The least of a `Directory`."""

    def __init__(self, folder):
        self.folder, self.stories, self.shown, self.absent = folder, [], [], []

    def attach(self, info, native_id, cwd, make):
        if not self.knows(info, native_id):
            (folder := self.folder / str(len(self.stories))).mkdir()
            self.stories.append(Story(info.name, folder))
            self.stories[-1].identity(native_id)
        story = next(each for each in self.stories if each.session.native_id == native_id)
        self.shown, self.absent = [story], []
        return make(story, story.memory)

    def detach(self, driver, *, reason):
        driver.report.memory = wire.convert(json.loads(wire.encode(driver.memory)), dict)
        driver.report.story.append("disconnected" if reason else "ended")
        self.absent = [replace(driver.report.session, cwd="/work")] if reason else []
        self.shown = []
        driver.close()

    def knows(self, info, native_id):
        return any(each.session.native_id == native_id for each in self.stories)

    def disconnected(self, info):
        return self.absent

    def note_states(self):
        for story in self.shown:
            story.note_state()


class Script:
    """The page's script for as long as one page lives."""

    def __init__(self, provider, messages, on_change):
        argv = [TOOLS / "bin/node", Path(__file__).with_name("panels") / "page.js", BUNDLE, provider]
        given = json.dumps(messages).encode()
        self.readings = json.loads(subprocess.check_output(argv, input=given, env={}))
        self.on_change = on_change
        assert KEY not in json.dumps(self.readings)

    async def call(self, method, *arguments, patient=False):
        if method == "read":
            self.last = self.readings.pop(0) if self.readings else self.last
            return self.last
        self.on_change()
        return bool(self.readings) if method == "wait" else None


def pages_of(path):
    extension, pages = {"roo": Roo, "cline": Cline}[path.parent.name], [[]]
    for record in recording.read(path, {"<key>": KEY}):
        if record == LOADED:
            pages.append([])
        elif record.keys() & {"state", "posted"}:
            pages[-1].append(extension.as_posted(record))
    return pages


def panel_of(provider, script, sessions):
    info = next(each for each in catalog.EXTENSIONS.values() if each.name == provider)
    return Panel(channel.Workbench(channel.Watched({provider: sessions}), "/work", None), info, script)


async def replay(provider, pages, folder):
    sessions = Sessions(folder)
    for messages in pages:
        await panel_of(provider, Script(provider, messages, sessions.note_states), sessions).run()
    told = ["\n".join([*each.story, "", *each.chat(), ""]) for each in sessions.stories if [*each.chat()]]
    for each in sessions.stories:
        each.db.close()
    return "\nanother session:\n".join(told)


@pytest.fixture(autouse=True)
def no_pause_between_reads(monkeypatch):
    monkeypatch.setattr(channel, "_GATHER_SECONDS", 0)


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
async def test_a_recording_gives_the_expected_states_and_chat(path, tmp_path):
    story = await replay(path.parent.name, pages_of(path), tmp_path)
    if os.environ.get("TEST_RECORD"):
        path.with_suffix(".txt").write_text(story, encoding="utf-8")
    assert story == path.with_suffix(".txt").read_text(encoding="utf-8")


async def test_an_answer_that_has_no_effect_fails_and_leaves_the_approval(tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "_EFFECT_SECONDS", 0)
    said = [
        {"ts": 1, "type": "say", "say": "text", "text": "Go"},
        {"ts": 2, "type": "ask", "ask": "command", "text": "rm a"},
    ]
    state = Roo.as_posted({"state": {"currentTaskId": "task", "clineMessages": said}})
    panel = panel_of("roo", Script("roo", [state], lambda: None), Sessions(tmp_path))
    panel._is_showing = True
    await panel.refresh()
    (driver,) = panel.drivers.values()
    (approval,) = driver.report.session.approvals
    with pytest.raises(Conflict, match="did not take the answer"):
        await driver.answer(approval, DENY, Answer(DENY.id))
    assert driver.report.session.approvals == [approval]
    driver.report.db.close()
