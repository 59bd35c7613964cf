import io
import random
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from PIL import Image

from roost.model import limits
from roost.model.errors import Invalid, NotFound, TooLarge
from roost.model.requests import NewMessage


@pytest.fixture
def roost(shared_roost):
    return shared_roost


@pytest.fixture(scope="module")
def session(shared_roost):
    return shared_roost.new("demo")


def upload(roost, session, name, content):
    return roost.client.attach(session, name, content)


def encoded(image, kind, **options):
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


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
    assert roost.client.session(session).title == "say look"
    fork = roost.client.fork(session).id
    for each in (session, fork):
        assert roost.until(each, lambda each=each: roost.items(each, "user"))[0].attachments == files
        assert all(Path(file.path).exists() for file in files)
        roost.client.stop(each)
        roost.client.delete(each)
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


@pytest.mark.parametrize(
    ("kind", "name"), [("PNG", "a.jpg"), ("JPEG", "a.png"), ("WEBP", "a.WEBP"), ("GIF", "a.gif")]
)
def test_an_image_is_kept_as_it_is_under_the_name_of_its_format(roost, session, kind, name):
    file = upload(roost, session, name, content := encoded(Image.new("RGB", (300, 200)), kind))
    assert (file.media_type, Path(file.path).read_bytes()) == (f"image/{kind.lower()}", content)
    assert Image.open(io.BytesIO(thumbnail(roost, session, file.path))).size == (30, 20)


def thumbnail(roost, session, path):
    url, query = f"{roost.url}/api/v1/sessions/{session}/attachments/image", {"path": path, "side": 30}
    reply = httpx.get(url, params=query, headers=roost.client.headers, trust_env=False)
    return reply.content if reply.is_success else reply.status_code


def test_a_photo_is_turned_upright_and_made_small_enough_for_a_model(roost, session):
    (exif := Image.Exif())[0x0112] = 6
    photo = upload(roost, session, "photo.jpg", encoded(Image.new("RGB", (4000, 3000)), "JPEG", exif=exif))
    assert Image.open(photo.path).size == (1500, 2000)
    noise = Image.frombytes("RGB", (1200, 1200), random.Random(1).randbytes(3 * 1200 * 1200))
    assert upload(roost, session, "noise.png", encoded(noise, "PNG")).size < 3_700_000


def test_an_unreadable_or_enormous_image_is_refused_and_nothing_is_sent(roost, session, tmp_path):
    before, whole = stored(roost), encoded(Image.effect_noise((99, 99), 50), "PNG")
    for content in (b"", b"<svg/>", whole[: len(whole) // 2]):
        with pytest.raises(Invalid, match=r"cut\.png cannot be read as an image"):
            upload(roost, session, "cut.png", content)
    with pytest.raises(TooLarge, match="120 megapixels"):
        upload(roost, session, "vast.png", encoded(Image.new("1", (12000, 11000)), "PNG"))
    assert "No such file" in roost.refused("send", session, "look", "--attach", str(tmp_path / "missing"))
    assert stored(roost) == before and roost.client.queue(session) == []


def test_only_an_attached_image_is_shown(roost, session, tmp_path):
    Image.new("RGB", (9, 9)).save(outside := tmp_path / "private.png")
    text = upload(roost, session, "a.txt", b"x")
    for path in (outside, text.path, f"{Path(text.path).parent}/{'../' * 20}{outside}"):
        assert thumbnail(roost, session, str(path)) == NotFound.status
