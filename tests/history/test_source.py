"""Much history is read in a worker process, with the same result as in the daemon's thread."""

import pickle
import subprocess
import sys
from contextlib import aclosing, suppress
from math import nan

import psutil
import pytest

from roost.model.item import Item
from roost.model.usage import Response, Tokens
from roost.providers import registry
from roost.providers.claude.history import ClaudeHistory
from roost.providers.history import Batch
from roost.providers.transcript import Facts
from roost.sessions.history import parts, source, worker
from roost.sessions.history.parts import parts_of
from roost.sessions.history.source import Source
from tests.history.transcripts import Transcript, found


class PlugIn(ClaudeHistory):
    pass


@pytest.fixture
def eager(monkeypatch):
    """The worker takes over after the first part."""
    monkeypatch.setattr(source, "_THREAD_BYTES", 0)
    monkeypatch.setattr(parts, "_PART_BYTES", 1)


def long_transcript(turns):
    transcript = Transcript().user("/model").user("첫 질문")
    for turn in range(turns):
        transcript.call(f"call-{turn}", "Read", file_path="a").result(f"call-{turn}", f"줄 {turn} " * 20)
        transcript.reply(f"Done {turn}", usage={"input_tokens": 2, "output_tokens": 1})
    return transcript


def workers():
    children = psutil.Process().children()
    return [child for child in children if worker.__name__ in " ".join(command_of(child))]


def command_of(process):
    with suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def content(read):
    rows = {row.id: row for part in read for row in part.rows if row.role != "open call"}
    return list(rows.values()), [each for part in read for each in part.responses], read[-1].facts


@pytest.mark.usefixtures("eager")
async def test_a_worker_that_is_killed_or_given_other_work_changes_no_result(tmp_path):
    history = ClaudeHistory()
    long, short = (str(long_transcript(turns).save(tmp_path / f"{turns}.jsonl")) for turns in (1500, 3))
    async with Source() as reading:
        read, killed = [], None
        async for part in reading.parts(history, long, None):
            read.append(part)
            if len(read) == 2:
                [killed] = workers()
                killed.kill()
        assert content(read) == content(list(parts_of(history, long, None)))

        async with aclosing(reading.parts(history, long, None)) as given_up:
            await anext(given_up)
        read = [part async for part in reading.parts(history, short, None)]
        assert content(read) == content(list(parts_of(history, short, None)))
        assert workers() not in ([], [killed])
    assert workers() == []


@pytest.mark.usefixtures("eager")
async def test_reading_ahead_changes_no_result_whether_or_not_it_was_foreseen_rightly(tmp_path):
    history = ClaudeHistory()
    paths = {turns: str(long_transcript(turns).save(tmp_path / f"{turns}.jsonl")) for turns in (200, 1, 2, 3)}
    foreseen = [paths[1], paths[2], paths[3], str(tmp_path / "gone.jsonl")]
    async with Source(lambda: [(history, path, None) for path in foreseen]) as reading:
        for turns in (200, 1, 2, 2, 1, 3, 200, 1, 2, 3):
            read = [part async for part in reading.parts(history, paths[turns], None)]
            assert content(read) == content(list(parts_of(history, paths[turns], None)))
        with pytest.raises(FileNotFoundError):
            await anext(reading.parts(history, foreseen[-1], None))


async def test_a_file_that_the_worker_cannot_read_gives_its_own_error(tmp_path):
    history, path = ClaudeHistory(), long_transcript(300).save(tmp_path / "a.jsonl")
    async with Source() as reading:
        assert sum([part.size async for part in reading.parts(history, str(path), None)]) > 2**20
        with pytest.raises(FileNotFoundError):
            await anext(reading.parts(history, str(tmp_path / "gone.jsonl"), None))


@pytest.mark.usefixtures("eager")
async def test_a_plug_in_is_read_in_the_daemon(tmp_path):
    path = str(long_transcript(100).save(tmp_path / "a.jsonl"))
    async with Source() as reading:
        assert len([part async for part in reading.parts(PlugIn(), path, None)]) > 2
        assert workers() == []


@pytest.mark.usefixtures("eager")
async def test_no_worker_is_started_for_a_transcript_that_is_read_to_its_end(tmp_path):
    path = str(long_transcript(3).save(tmp_path / "a.jsonl"))
    async with Source() as reading:
        assert len([part async for part in reading.parts(ClaudeHistory(), path, None)]) == 1
        assert workers() == []


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("cause", ["upgrade", "noise"])
async def test_a_worker_with_another_greeting_is_not_used(tmp_path, monkeypatch, cause):
    if cause == "upgrade":
        monkeypatch.setattr(worker, "GREETING", b"0.10.0rc1\n")
    else:
        (tmp_path / "sitecustomize.py").write_text("print('Welcome to this Python', flush=True)")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    history, path = ClaudeHistory(), str(long_transcript(50).save(tmp_path / "a.jsonl"))
    async with Source() as reading:
        read = [part async for part in reading.parts(history, path, None)]
        assert workers() == []
    assert len(read) > 1
    assert content(read) == content(list(parts_of(history, path, None)))


def test_the_worker_loads_every_built_in_history_without_the_library_of_terminals():
    histories = [provider.history for provider in registry.built_in() if provider.history]
    script = f"""import pickle, sys, {worker.__name__} as worker
worker.leave_out_drivers()
print(len(pickle.load(sys.stdin.buffer)), "pyghostty" in sys.modules)"""
    said = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(histories))
    assert said.decode().split() == [str(len(histories)), "False"]


def test_the_worker_ends_in_mid_answer_when_its_pipes_close(tmp_path):
    path = str(long_transcript(500).save(tmp_path / "a.jsonl"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", worker.__name__], **pipes) as process:
        pickle.dump([(ClaudeHistory(), path, None)], process.stdin)
        process.stdin.flush()
        assert process.stdout.readline() == worker.GREETING
        assert process.stdout.read(1)
        process.stdin.close()
        process.stdout.close()
        assert process.wait(60)


def test_long_tool_inputs_do_not_gather_in_one_part(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_PART_SPAN", 500_000)
    transcript = Transcript()
    for call in range(9):
        transcript.call(f"call-{call}", "Upload", data="x" * 300_000)
    read = parts_of(ClaudeHistory(), str(transcript.save(tmp_path / "a.jsonl")), None)
    assert [len(part.rows) for part in read if part.rows] == [3, 3, 3]


def test_what_was_read_before_a_fault_is_kept(tmp_path):
    class Faulty(ClaudeHistory):
        def read(self, location, bookmark):
            yield from super().read(location, bookmark)
            raise LookupError

    read = parts_of(Faulty(), str(Transcript().chat("a", "b").save(tmp_path / "a.jsonl")), None)
    assert len(next(read).rows) == 2
    with pytest.raises(LookupError):
        next(read)


def test_an_item_that_could_not_be_read_back_is_left_out():
    class Careless(ClaudeHistory):
        def read(self, location, bookmark):
            odd = [Item("kind", 1.0, "shout"), Item("time", nan, "user"), Item("text", 1.0, "user", None)]
            odd += [Item("files", 1.0, "user", attachments=None), Item("place", 1.0, "user", position=None)]
            yield Batch(
                [*odd, Item("half", 1.0, "user", "\ud83d"), Item("fine", 1, "user")], Facts(), {}, 1, 1
            )

    [part] = parts_of(Careless(), "anywhere", None)
    assert [row.id for row in part.rows] == ["fine"]


def test_a_response_that_cannot_be_counted_costs_no_item():
    class Careless(PlugIn):
        def read(self, location, bookmark):
            responses = [Response("a", nan, None, Tokens(1)), Response("b", 1.0, None, Tokens(2))]
            yield Batch([Item("1", 1.0, "user", "Hello")], Facts(responses=responses), {}, 1, 1)

    [part] = parts_of(Careless(), "", None)
    assert [row.id for row in part.rows] == ["1"] and [each.counts[0] for each in part.responses] == [2]


def test_the_next_daemon_goes_on_with_an_import_that_was_killed(roost):
    transcript = long_transcript(2000)
    transcript.place(roost)
    found(roost, transcript)
    roost.kill()

    session = found(roost.start(), transcript, lambda now: now.usage and now.usage.output_tokens == 2000)
    assert (session.title, session.last_line, session.active_at) == ("첫 질문", "Done 1999", transcript.at)
    items = roost.items(session.id)
    assert [item.text for item in items if item.kind == "assistant"] == [f"Done {n}" for n in range(2000)]
    assert [item.tool.status for item in items if item.tool] == ["completed"] * 2000
