import random
from itertools import pairwise

import pytest

from roost.terminal import status
from roost.terminal.status import Sequence, Status, StatusParser


def reports(data):
    return [piece.status for piece in StatusParser().feed(data) if isinstance(piece, Sequence)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("state=idle:app=codex", Status("idle", app="codex")),
        ("state=blocked:kind=question:id=a/b:msg=7ZWc", Status("blocked", "question", "한", "a/b")),
        ("state=done:msg=YQ", Status("done", message="a")),
        ("state=idle:state=done:future=1:oops", Status("done")),
        ("state=blocked:kind=new", Status("blocked")),
        ("state=working:kind=auth:app=no spaces", Status("working")),
        ("state=sleeping", None),
        ("app=codex", None),
        ("state=clear:id=a//b", None),
        ("state=clear:id=", None),
        ("state=done:msg=***", None),
        ("state=done:msg=G1sySg==", None),  # an escape sequence
    ],
)
def test_a_report_is_read_or_dropped_whole(body, expected):
    for end in ("\x07", "\x1b\\"):
        assert reports(f"\x1b]7501;{body}{end}".encode()) == [expected]


def test_an_encoded_report_reads_back_as_one_bounded_line():
    report = Status("blocked", "permission", "실행할까요?", "task/1", "claude-code")
    assert reports(status.encode(report)) == [report]
    assert reports(status.encode(Status("done", message="a\n" + "한" * 5000)))[0].message == "a " + "한" * 682


def test_clear_removes_a_record_and_those_beneath_it():
    records = {name: Status("working", id=name) for name in ("", "a", "a/b", "ab")}
    assert list(status.apply(records, Status("clear", id="a"))) == ["", "ab"]
    assert status.apply(records, Status("clear")) == {}


def test_records_are_bounded_and_the_programs_own_stays():
    records = {"": Status("idle")}
    for number in range(1000):
        records = status.apply(records, Status("working", id=str(number)))
    assert len(records) == status.MAX_RECORDS
    assert {"", "999"} <= set(records)


def test_plain_text_is_never_held_and_an_endless_sequence_is_let_go():
    parser = StatusParser()
    assert parser.feed(b"a\x1b[1mb") == [b"a\x1b[1mb"]
    assert parser.feed(b"\x1b]7501;state=idle") == []
    assert parser.feed(b"x" * 5000) == [b"\x1b]7501;state=idle" + b"x" * 5000]
    assert parser.held == b""


def test_splitting_the_stream_anywhere_changes_nothing():
    def parse(chunks):
        parser, text, found, offset = StatusParser(), b"", [], 0
        for chunk in chunks:
            for piece in parser.feed(chunk):
                if isinstance(piece, bytes):
                    text, offset = text + piece, offset + len(piece)
                else:
                    found.append((offset := offset + piece.length, piece))
            assert len(parser.held) <= status.MAX_SEQUENCE
        return text + parser.held, found

    chance = random.Random(7501)
    parts = [b"\x1b]7501;", b"\x1b]7501;state=done", b"\x1b", b"\\", b"\x1b\\", b"\x07", b"?", b":id=", b"a"]
    parts += [b":msg=", b"\x1b[", b"\x1b]", b"\x18", b"\xff", b":" * 2030]
    total = 0
    for _ in range(1500):
        data = b"".join(chance.choices(parts, k=25))
        escapes = [at + chance.randrange(3) for at, byte in enumerate(data) if byte == 0x1B]
        cuts = [0, *sorted(escapes + chance.choices(range(len(data)), k=10)), len(data)]
        whole = parse([data])
        assert parse(data[start:end] for start, end in pairwise(cuts)) == whole
        total += len(whole[1])
    assert total > 500
