"""The search index against a plain scan, and what becomes of its files."""

import asyncio
import random
import re
import sqlite3
import subprocess
import sys
import threading
import unicodedata
from contextlib import closing
from types import SimpleNamespace

import pytest

from roost.model import events
from roost.model.history import Filter
from roost.model.item import Item, Tool
from roost.model.session import Session
from roost.store import index, indexing, pack_file, pack_writer
from roost.store.log import Log
from roost.store.rows import row_of
from roost.store.search import search
from roost.store.words import parts
from roost.system.tasks import end, spawn
from tests.rig.waiting import PATIENCE
from tests.sessions.support import files_holding

PIECES = (
    *("get", "Account", "Id", "user", "a", "x", "1", "42", "_", "Ünï", "ΟΔΟΣ", "İz", "e\u0301", "😀"),
    *("오류", "가", "로그인", "設定", "\x1b[0m", *'...()=*<"%\\-\0   \n\u3000'),
)
FOLDERS = {"a": "/one", "b": "/one", "c": "/two"}


@pytest.fixture
async def log(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        log.commit(*(events.SessionChanged(Session(id, "demo", "here", cwd)) for id, cwd in FOLDERS.items()))
        yield log


def write_files(log):
    folder = index.folder_of(log.path)
    folder.mkdir(exist_ok=True)
    for name in log.tables.index.files():
        if not (folder / name).exists():
            pack_writer.write(log.path, folder / name)


def found(log, text, only=None, limit=500):
    hits, cursor = [], None
    while True:
        page = search(log.path, text, only or Filter(), cursor, limit)
        hits += page.hits
        if not (cursor := page.next and int(page.next)):
            return hits


def made_up(dice, pieces):
    return "".join(
        dice.choice(PIECES) if dice.random() < 0.9 else dice.randbytes(3).hex() for _ in range(pieces)
    )


def clean(text):
    return unicodedata.normalize("NFC", text).replace("\0", " ")


@pytest.mark.parametrize("seed", range(2))
async def test_it_finds_what_a_plain_scan_finds(log, monkeypatch, seed):
    monkeypatch.setattr(index, "PACK_BYTES", 12_000)
    monkeypatch.setattr(pack_file, "_MOST_WORDS", [400, 5][seed])
    monkeypatch.setattr(pack_file, "_ITEMS_A_WORD", [1, 3][seed])
    monkeypatch.setattr(pack_writer, "_BATCH_BYTES", [500, 50_000][seed])
    monkeypatch.setattr(pack_writer, "_REMEMBERED_WORDS", [2**17, 32][seed])
    dice, stored = random.Random(seed), {}
    for step, at in enumerate(dice.sample(range(1, 10_000), 300)):
        session, id, text = dice.choice("abc"), str(dice.randrange(150)), made_up(dice, dice.randrange(40))
        at = stored.get((session, id), (at,))[0]
        item = Item(id, at, "assistant", text)
        if dice.random() < 0.3:
            item = Item(id, at, "tool", text, Tool("Run", {"in": [given := f"={made_up(dice, 9)}="]}))
            text = f"Run {given}\n{text}"
        if (session, id) in stored or dice.random() < 0.5:
            log.commit(events.ItemChanged(session, item))
        else:
            log.commit(lambda session=session, item=item: log.tables.items.add(session, [row_of(item)]))
        stored[session, id] = at, clean(text)
        if step == 100:
            log.commit(events.SessionRemoved("b"))
            log.commit(events.SessionChanged(Session("b", "demo", "here", "/one")))
            stored = {key: value for key, value in stored.items() if key[0] != "b"}
        if step < 280 and dice.random() < 0.05:
            log.commit(log.tables.index.seal)
            write_files(log)
    assert len(log.tables.index.files()) > 3

    texts, newest_first = [text for _, text in stored.values()], sorted(stored, key=stored.get, reverse=True)
    for _ in range(100):
        source = dice.choice(texts) if dice.random() < 0.8 else made_up(dice, 20)
        starts = [dice.randrange(len(source) + 1) for _ in range(dice.choice([1, 1, 2]))]
        text = " ".join(source[start : start + dice.choice([1, 2, 3, 5, 8, 20])] for start in starts)
        text = dice.choice([text, text.swapcase()])
        if not clean(text).split():
            continue
        only = dice.choice([Filter(), Filter(), Filter(folder="/one"), Filter(since=2000, until=7000)])
        terms = [re.compile(re.escape(t), re.I) for t in search(log.path, text, only, None, 1).terms]
        expected = [
            key
            for key in newest_first
            if all(term.search(stored[key][1]) for term in terms)
            and only.folder in (None, FOLDERS[key[0]])
            and (only.since or 0) <= stored[key][0] < (only.until or 10_000)
        ]
        assert [(hit.session, hit.item) for hit in found(log, text, only, 40)] == expected, text


async def test_the_end_of_a_long_output_and_any_part_of_a_long_word_are_found(log):
    word = random.Random(0).randbytes(50_000).hex()
    call = Tool("Write", {"content": f"{'İ ' * 50_000}the Walrus{' after' * 99}"}, "completed")
    log.commit(events.ItemChanged("a", Item("long", 1, "tool", word, call)), log.tables.index.seal)
    write_files(log)
    [hit] = found(log, "walrus")
    assert "İ the Walrus after" in hit.snippet
    for start in (0, *range(9_500, 10_200, 37), 32_700, 39_950, 69_990, 99_900):
        for part in (word[start : start + 12], word[start : start + 400]):
            assert [part in hit.snippet for hit in found(log, part)] == [True]
    [shown] = log.tables.items.before("a", None, 9).items
    assert shown.truncated and log.tables.items.get("a", "long").text == word


@pytest.mark.parametrize(
    "text", ["walrus", "alru", "바다", "<=>", "q", "plan walrus", "the.plan", "plan(the", "plan[", "<=>)"]
)
async def test_the_index_spares_reading_what_cannot_match(log, monkeypatch, text):
    said = [Item(str(n), n, "user", f"(the plan <= [{n}]).") for n in range(1, 50)]
    said.append(Item("0", 0, "user", "walrus the.plan(the plan[바다에] <=>) q"))
    log.commit(*(events.ItemChanged("a", item) for item in said), log.tables.index.seal)
    write_files(log)
    read = []
    monkeypatch.setattr("roost.store.search.uncompressed", lambda body: read.append(body) or body)
    assert [hit.snippet for hit in found(log, text)] == [said[-1].text] and len(read) == 1


async def test_the_index_spares_reading_items_whose_words_are_joined_to_others(log, monkeypatch):
    texts = [*["self.path = main.py"] * 20, *["self.name = of.py"] * 20, "myself.pyc"]
    said = [Item(str(n), n, "user", text) for n, text in enumerate(texts, 1)]
    log.commit(*(events.ItemChanged("a", item) for item in said), log.tables.index.seal)
    write_files(log)
    read = []
    monkeypatch.setattr("roost.store.search.uncompressed", lambda body: read.append(body) or body)
    assert [hit.snippet for hit in found(log, "self.py")] == ["myself.pyc"] and len(read) == 1


async def test_words_that_begin_and_end_alike_are_each_found(log):
    alike = [f"{'a' * ends}{middle}{'a' * ends}" for ends in (3, 7, 8, 20) for middle in ("", "a", "b", "bb")]
    log.commit(
        *(events.ItemChanged("a", Item(word, 1, "user", word)) for word in alike), log.tables.index.seal
    )
    write_files(log)
    for word in alike:
        assert {hit.item for hit in found(log, word)} == {other for other in alike if word in other}


async def test_items_that_share_a_number_are_each_found(log, monkeypatch):
    monkeypatch.setattr(pack_file, "NUMBERS", 2 * pack_file.KEY_PAGES)
    rows = [row_of(Item(str(n), n, "user", f"<{n}>")) for n in range(1, 400)]
    log.commit(lambda: log.tables.items.add("a", rows), log.tables.index.seal)
    write_files(log)
    for number in (1, 64, 128, 129, 130, 399):
        assert [hit.item for hit in found(log, f"<{number}>")] == [str(number)]


async def test_no_damage_to_a_file_hides_a_hit(log):
    said = [events.ItemChanged("a", Item(str(n), n, "user", f"word{n} walrus")) for n in range(1, 30)]
    log.commit(*said, log.tables.index.seal)
    write_files(log)
    [file], dice, noticed = index.folder_of(log.path).iterdir(), random.Random(0), 0
    whole, sought = file.read_bytes(), parts(["rd", "alru"])
    keys = pack_file.keys_with(file, sought)
    assert len(keys) == len(said)
    for _ in range(400):
        at = dice.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << dice.randrange(8)]) + whole[at + 1 :]
        file.write_bytes(dice.choice([flipped] * 9 + [whole[:at]]))
        assert pack_file.keys_with(file, sought) == (keys if file.exists() else None)
        noticed += not file.exists()
    assert noticed > 20

    file.write_bytes(whole.replace(pack_file.SIGN, b"roost 9\n"))
    assert pack_file.keys_with(file, sought) is None and not file.exists()


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ('say "A\\B"', '"a\\b"'),
        ("x\0=\0Y", "x = y"),
        ("\x1b[0M", "\x1b[0m"),
        ("10\u212a", "10k"),
        ("a\ufffdb", "a\ud83db"),
    ],
    ids=["escapes", "NUL", "control", "Kelvin", "half a character"],
)
async def test_what_json_spells_otherwise_is_found(log, stored, text):
    log.commit(events.ItemChanged("a", Item("1", 1, "user", stored)))
    assert len(found(log, text)) == 1


def test_the_writer_of_a_file_ends_with_the_daemon(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "roost.db")) as db:
        db.execute("CREATE TABLE items (key)")
        db.execute("BEGIN EXCLUSIVE")  # so that it cannot end by itself first
        command = [sys.executable, "-m", "roost.store.pack_writer", path, tmp_path / "file"]
        ended = subprocess.run(command, input=b"", capture_output=True, timeout=PATIENCE)
    assert (ended.returncode, ended.stderr) == (1, b"")


async def test_a_search_that_is_stopped_says_where_to_go_on(log):
    log.commit(events.ItemChanged("a", Item("1", 1, "user", "word")))
    (stop := threading.Event()).set()
    page = search(log.path, "word", Filter(), None, 9, stop)
    assert not page.hits and len(search(log.path, "word", Filter(), int(page.next), 9).hits) == 1


async def test_small_packs_stay_few(log):
    for number in range(100):
        log.commit(events.ItemChanged("a", Item(str(number), 1, "user", "word")), log.tables.index.seal)
    assert len(log.tables.index.files()) < 8 and len(found(log, "word")) == 100


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)


async def test_files_wait_for_the_end_of_an_import(log, monkeypatch):
    monkeypatch.setattr(index, "PACK_BYTES", 1)
    monkeypatch.setattr(indexing, "_FLOOD_BYTES", 1)
    coming, present = [Item(str(n), n, "user", "word") for n in range(4)], []

    async def while_it_watches(seconds):
        present.append(len(list(index.folder_of(log.path).glob("*"))))
        log.commit(*(events.ItemChanged("a", coming.pop()) for _ in coming[:1]))

    await while_it_watches(0)
    monkeypatch.setattr(indexing, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": while_it_watches}))
    task = spawn(indexing.Indexer(log).run())
    await until(lambda: not coming and index.is_caught_up(log.path))
    await end(task)
    assert present == [0] * 5 and len(log.tables.index.files()) == 4


async def test_files_are_written_mended_and_rid_of_deleted_words(log, monkeypatch):
    monkeypatch.setattr(index, "LEAST_PACK_BYTES", 1)
    monkeypatch.setattr(indexing, "_QUIET_SECONDS", 0)
    folder, task = index.folder_of(log.path), spawn(indexing.Indexer(log).run())
    try:
        log.commit(
            events.ItemChanged("a", Item("1", 1, "user", "WALRUS")),
            events.ItemChanged("b", Item("1", 2, "user", "OTTER")),
        )
        await until(lambda: index.is_caught_up(log.path))
        [file] = folder.iterdir()
        assert files_holding(folder, "walrus") and not (file.stat().st_mode | folder.stat().st_mode) & 0o077

        log.commit(events.SessionRemoved("a"))
        await until(lambda: index.is_caught_up(log.path))
        assert files_holding(folder, "otter") and not files_holding(log.path.parent, "walrus")

        [file] = folder.iterdir()
        file.write_bytes(b"damaged" * 999)
        assert [hit.session for hit in found(log, "otter")] == ["b"]
        log.commit(events.ItemChanged("b", Item("2", 3, "user", "more")))
        await until(lambda: index.is_caught_up(log.path))
        assert files_holding(folder, "otter")
    finally:
        await end(task)
