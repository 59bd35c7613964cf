import json

import pytest

from roost.client import history
from roost.model import limits
from roost.model.errors import Invalid, NotFound
from roost.model.history import Import
from tests.history.transcripts import Transcript, found, sessions_of
from tests.rig.user_terminal import UserTerminal


@pytest.fixture
def roost(shared_roost):
    return shared_roost


def test_it_prints_the_id_alone_and_is_safe_to_repeat(roost):
    transcript = Transcript().chat("Hello", "Hi.").call("t", "Read", file_path="a").result("t", "text")
    transcript.save(roost.work / "a copy.jsonl")
    done = roost.run("import", "a copy.jsonl")
    session = found(roost, transcript)
    assert (done.stdout, done.stderr) == (f"{session.id}\n", "")
    items = roost.items(session.id)
    assert roost.cli("import", "a copy.jsonl") == session.id
    assert (roost.items(session.id), roost.client.session(session.id)) == (items, session)
    assert "resume" not in session.capabilities  # the agent does not have the file

    transcript.chat("More").place(roost)
    assert found(roost, transcript, lambda now: "resume" in now.capabilities).id == session.id
    assert roost.texts(session.id, "user") == ["Hello", "More"]


def test_it_overrules_a_deletion(roost):
    transcript = Transcript().chat("Deleted by mistake")
    roost.client.delete(transcript.imported(roost).id)
    assert sessions_of(roost, transcript.id) == []
    assert roost.texts(transcript.imported(roost).id, "user") == ["Deleted by mistake"]


def test_damaged_unknown_and_oversized_records_are_skipped_and_counted(roost):
    first, second, third = Transcript().chat("one", "two", "three").lines()
    huge = first.replace('"one"', f'"{"x" * limits.TRANSCRIPT_LINE_BYTES}"')
    deep = f'{{"type":"progress","data":{"[" * 100_000}{"]" * 100_000}}}'
    lines = [first, "{broken", '{"type":"from-the-future"}', huge, deep, second, third, third[:40]]
    (path := roost.work / "damaged.jsonl").write_text("\n".join(lines))
    done = roost.run("import", str(path))
    path.unlink()
    assert done.stderr == "Skipped 5 damaged or unknown records.\n"
    assert [item.text for item in roost.items(done.stdout.strip())] == ["one", "two", "three"]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"just some notes\n",
        bytes(range(256)) * 99,
        b'{"level": "info"}\n' * 9,
        b"[1, 2]",
        b"[" * 100_000,
    ],
    ids=["empty", "text", "binary", "other records", "an array", "deep"],
)
def test_a_file_that_is_no_transcript_is_refused(roost, content):
    (path := roost.work / "other.jsonl").write_bytes(content)
    with pytest.raises(Invalid, match=r"is not a transcript that Roost can read.*Claude Code"):
        history.import_file(roost.client, Import(str(path)))


def test_other_refusals_name_their_cause(roost):
    empty = Transcript().user("Caveat", isMeta=True).save(roost.work / "empty.jsonl")
    for path, cause in [(roost.work, "not a file"), ("a.jsonl", "not a full path"), (empty, "no messages")]:
        with pytest.raises(Invalid, match=cause):
            history.import_file(roost.client, Import(str(path)))
    with pytest.raises(NotFound):
        history.import_file(roost.client, Import("/no/such/file"))
    assert "There is no file" in roost.refused("import", "missing.jsonl")


def test_records_that_name_no_conversation_still_import_once(roost):
    records = [
        {k: v for k, v in record.items() if k != "sessionId"}
        for record in Transcript().chat("a", "b").records
    ]
    (path := roost.work / "nameless.jsonl").write_text("\n".join(map(json.dumps, records)))
    [session] = {history.import_file(roost.client, Import(str(path))).id for _ in range(2)}
    assert [item.text for item in roost.items(session)] == ["a", "b"]


def test_a_long_one_shows_a_bar_on_a_terminal(roost):
    transcript = Transcript().chat(*["word " * 20] * 1000)
    with UserTerminal(roost, "import", str(transcript.save(roost.work / "long.jsonl"))) as terminal:
        assert terminal.exit_status() == 0
        assert b"% Importing long.jsonl" in terminal.output
        assert terminal.contents().strip() == found(roost, transcript).id
