from dataclasses import replace
from pathlib import Path

import httpx
import pytest

from roost.model import limits
from roost.model.errors import Invalid, TooLarge
from roost.model.message import Attachment
from roost.model.requests import NewMessage


@pytest.fixture
def roost(shared_roost):
    return shared_roost


@pytest.fixture(scope="module")
def session(shared_roost):
    return shared_roost.new("demo")


def upload(roost, session, name, content):
    return roost.client.call(Attachment, "POST", f"sessions/{session}/attachments", content, name=name)


def stored(roost):
    return {path for path in (roost.home.path / "attachments").rglob("*") if path.is_file()}


def test_the_agent_is_given_the_paths_and_the_files_go_with_the_session(roost):
    session = roost.new("demo")
    contents = [bytes(range(256)), b"another of the same name"]
    files = [upload(roost, session, "화면 1.log", content) for content in contents]
    assert [Path(file.path).read_bytes() for file in files] == contents
    roost.ask(session, NewMessage("say look", attachments=files))
    assert roost.texts(session, "user") == [
        f"say look\n\nAttached file: {files[0].path}\nAttached file: {files[1].path}"
    ]
    roost.client.stop(session)
    roost.client.delete(session)
    assert not any(Path(file.path).exists() for file in files)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("../../up.txt", "up.txt"),
        ("..", "file"),
        ("a\nb $(c).txt", "a_b_c_.txt"),
        ("\u1112\u1161\u11ab.txt", "한.txt"),  # as macOS spells it
        ("cafe\u0301.txt", "café.txt"),
        ("हिन्दी.txt", "हिन्दी.txt"),
        ("가" * 300 + ".txt", "가" * 56 + ".txt"),
    ],
)
def test_a_name_stays_a_plain_name_in_the_sessions_folder(roost, session, name, kept):
    file = upload(roost, session, name, b"x")
    assert file.name == Path(file.path).name == kept
    assert Path(file.path).parents[1] == roost.home.path / "attachments" / session


def test_a_file_of_the_limit_is_taken_and_one_byte_more_is_refused_and_leaves_nothing(roost, session):
    content = bytes(limits.UPLOAD_BYTES)
    assert upload(roost, session, "largest", content).size == limits.UPLOAD_BYTES
    before = stored(roost)
    with pytest.raises(TooLarge, match="over 25 MiB"):
        upload(roost, session, "declared", content + b"x")
    url = f"{roost.url}/api/v1/sessions/{session}/attachments?name=streamed"
    refusal = httpx.post(
        url, content=iter([content, b"x"]), headers=roost.client.headers, trust_env=False, timeout=90
    )
    assert refusal.status_code == 413
    assert stored(roost) == before


def test_a_message_can_name_only_files_that_were_uploaded(roost, session):
    file = upload(roost, session, "a.txt", b"x")
    for path in (
        str(roost.home.token),
        f"{file.path}/../../../../token",
        f"{file.path}x",
        f"{file.path}{'x' * 300}",
    ):
        with pytest.raises(Invalid, match="Attach it again"):
            roost.client.send(session, NewMessage("look", attachments=[replace(file, path=path)]))
    assert roost.client.queue(session) == []
