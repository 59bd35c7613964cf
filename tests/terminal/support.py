"""A listener that records, and a way to run real programs under real holders."""

import asyncio
import os
import sys
from pathlib import Path

import psutil

from roost.system.tasks import within
from roost.terminal.folder import RuntimeFolder
from roost.terminal.link import end_holder
from roost.terminal.runtime import Progress, Runtime
from roost.terminal.screen import Screen
from roost.terminal.spec import Spec
from roost.terminal.viewers import Reset, Resized

ENV = {"PATH": os.defpath, "TERM": "xterm-256color", "PS1": "$ "}

# What a test's Python program can use.
PRELUDE = """
import os, signal, socket, sys, time, tty
def out(data): sys.stdout.buffer.write(data); sys.stdout.buffer.flush()
def report(body): out(b"\\x1b]7501;" + body.encode() + b"\\x07")
def touch(name): open(name, "w").close()
def wait_for(name):
    while not os.path.exists(name): time.sleep(0.01)
def read_until(end):
    data = b""
    while not data.endswith(end): data += os.read(0, 1)
    return data
if os.isatty(0): tty.setraw(0)
"""


def python(code):
    return [sys.executable, "-I", "-S", "-c", PRELUDE + code]


def sh(script):
    return ["sh", "-c", script]


async def until(condition):
    async with asyncio.timeout(60):
        while not (value := condition()):
            await asyncio.sleep(0.005)
    return value


async def shows(runtime, text):
    await until(lambda: text in runtime.screen.text())


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Recorder:
    def __init__(self):
        self.events, self.statuses, self.records, self.exits = [], [], [], []

    @property
    def lines(self):
        return [record.data for record in self.records if record.kind == "line"]

    def on_status(self, status):
        self.statuses.append(status)
        self.events.append(status.state)

    def on_side(self, record):
        self.records.append(record)
        self.events.append(record.data or record.kind)

    def on_screen(self):
        pass

    def on_caught_up(self):
        self.events.append("caught up")

    def on_exit(self, code):
        self.exits.append(code)
        self.events.append("exit")


class Host:
    """Programs run in `cwd`, and everything started here is ended afterwards."""

    def __init__(self, cwd: Path):
        self.cwd = cwd
        self.folders, self.runtimes = [], []

    def folder(self, name=None):
        self.folders.append(RuntimeFolder(self.cwd / (name or f"r{len(self.folders)}")))
        return self.folders[-1]

    def spec(self, argv, **options):
        return Spec(argv, **{"cwd": str(self.cwd), "env": ENV, **options})

    async def launch(self, argv, folder=None, **options):
        return await self._start(await Runtime.launch(folder or self.folder(), self.spec(argv, **options)))

    async def attach(self, folder, progress=None):
        return await self._start(await Runtime.attach(folder, progress or Progress()))

    async def _start(self, runtime):
        self.runtimes.append(runtime)
        runtime.start(heard := Recorder())
        await until(lambda: runtime.caught_up)
        return runtime, heard

    def touch(self, name):
        (self.cwd / name).touch()

    async def touched(self, name):
        await until((self.cwd / name).exists)

    async def close(self):
        for runtime in reversed(self.runtimes):
            await runtime.release()
        for folder in self.folders:
            end_holder(folder)
            folder.remove()


class Mirror:
    """A terminal of its own, drawn from what a viewer is sent."""

    def __init__(self, viewer):
        self.viewer, self.screen, self.resets, self.live = viewer, None, 0, bytearray()

    async def step(self):
        item = await within(self.viewer.next(), 60)
        if isinstance(item, Resized):
            self.screen = self.screen or Screen(item.cols, item.rows)
            self.screen.resize(item.cols, item.rows)
        elif isinstance(item, Reset):
            self.resets += 1
            self.screen = Screen(*self.screen.size)
            self.screen.feed(await self.viewer.next())
        elif item is not None:
            self.live += item
            self.screen.feed(item)
        return item

    async def read_until(self, text):
        while not (self.resets and text in self.screen.text()):
            assert await self.step() is not None
        return self
