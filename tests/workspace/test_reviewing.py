"""Turns, comments, viewed marks and overlaps, through a real daemon."""

import io
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from roost.model.errors import Invalid, NotFound
from tests.rig.waiting import until
from tests.workspace.repository import Repository

POEM = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "shop", {"poem.txt": POEM, "b.txt": "b\n"})


def get(roost, session, part, **query):
    return json.loads(roost.client.request("GET", f"sessions/{session}/{part}", **query))


def post(roost, session, part, **body):
    return json.loads(roost.client.request("POST", f"sessions/{session}/{part}", body) or "null")


def turn(roost, session, which):
    found = get(roost, session, "changes", turn=which)
    return [file["path"] for file in found["files"]], found["turn"]["doubt"]


def begin_turn(roost, session):
    """Have the demo agent work until the function that this gives is called."""
    release = roost.folder / f"release-{session}-{len(roost.items(session))}"
    roost.client.send(session, f"hold {release}")
    roost.wait(session, "working")
    get(roost, session, "turns")
    return release.touch


def work(roost, session, files):
    end = begin_turn(roost, session)
    Repository(Path(roost.client.session(session).cwd)).write(files)
    end()
    roost.rest(session)
    get(roost, session, "turns")


def test_each_turn_shows_its_own_changes_and_one_that_was_missed_says_so(roost, repository):
    def contents():
        return {path: path.read_bytes() for path in (repository.path / ".git").rglob("*") if path.is_file()}

    repository.git("config", "filter.secret.clean", "tr a-z n-za-m")
    repository.commit({".gitattributes": "*.key filter=secret\n", "a.key": "hello\n"})
    (repository.path / "a.key").touch()
    before = contents()
    session = roost.new("demo", cwd=str(repository.path))
    assert get(roost, session, "changes")["files"] == []
    assert "no turn" in roost.refused("changes", session, "--turn", "last")
    work(roost, session, {"first.txt": "one\n"})
    repository.write({"mine.txt": "the user's\n"})
    work(roost, session, {"first.txt": "two\n", "second.txt": "new\n"})
    repository.write({"later.txt": "the user's\n"})
    assert turn(roost, session, 1) == (["first.txt"], None)
    assert turn(roost, session, "last") == (["first.txt", "second.txt"], None)
    assert "-one\n+two" in roost.cli("changes", session, "--turn", "2")
    assert get(roost, session, "changes/text?path=first.txt&side=old&turn=2") == "one\n"
    assert "turns 1 to 2" in roost.refused("changes", session, "--turn", "3")
    assert contents() == before

    end = begin_turn(roost, session)
    roost.kill()
    repository.write({"unseen.txt": "written while the daemon is down\n"})
    end()
    roost.start().rest(session)
    assert turn(roost, session, 3) == (["unseen.txt"], "missed")
    assert turn(roost, session, 2) == (["first.txt", "second.txt"], None)

    roost.client.stop(session)
    assert list(roost.home.path.glob("snapshots/*"))
    roost.cli("delete", session)
    until(lambda: not list(roost.home.path.glob("snapshots/*")))


def test_comments_follow_their_code_and_are_sent_once_whatever_happens(roost, repository):
    session = roost.new("demo", cwd=str(repository.path))
    first = roost.cli("comment", session, "poem.txt:3", "Why 3?")
    post(roost, session, "comments", path="poem.txt", line=5, text="다섯", id="second")
    post(roost, session, "comments", path="poem.txt", line=5, text="다섯", id="second")
    spare = post(roost, session, "comments", path="b.txt", line=1, text="Never mind", side="old")["id"]
    roost.cli("comment", session, "--delete", spare)
    roost.cli("comment", session, "--edit", first, "Why three?")
    (repository.path / "link").symlink_to(roost.home.token)
    for path, line, kind in [("poem.txt", 21, Invalid), ("../x", 1, Invalid), ("link", 1, NotFound)]:
        with pytest.raises(kind):
            post(roost, session, "comments", path=path, line=line, text="No")
    repository.write({"poem.txt": "A title\n" + POEM.replace("line 5\n", "")})
    assert "poem.txt:4\n> line 3\nWhy three?" in roost.cli("comment", session)

    with ThreadPoolExecutor() as clicks:
        sent = list(
            clicks.map(lambda _: post(roost, session, "comments/send", ids=[first, "second"]), range(3))
        )
    assert len({message["id"] for message in sent}) == 1
    roost.rest(session)
    roost.kill()
    with sqlite3.connect(roost.home.database) as db:  # as after a crash just when the message was stored
        undone = """CAST(replace(CAST(body AS TEXT), '"is_done":true}', '"is_done":false}') AS BLOB)"""
        db.execute(f"UPDATE records SET body = {undone} WHERE kind = 'comments'")
    db.close()
    assert not {first, "second"} & {comment["id"] for comment in get(roost.start(), session, "comments")}
    assert post(roost, session, "comments/send", ids=[first])["id"] == sent[0]["id"]
    [message] = roost.texts(session, "user")
    assert "poem.txt:4\n```\nline 3\n```\nWhy three?" in message
    assert "poem.txt:5 (this line has changed since)\n```\nline 5\n```\n다섯" in message
    assert "Never mind" not in message


def test_a_comment_does_not_move_to_another_line_with_the_same_code(shared_roost, repository):
    session = shared_roost.new("demo", cwd=str(repository.path))
    repository.write({"b.txt": "def a():\n  pass\ndef b():\n  pass\n"})
    post(shared_roost, session, "comments", path="b.txt", line=4, text="Write it")
    repository.write({"b.txt": "def a():\n  pass\ndef b():\n  return 1\n"})
    [comment] = get(shared_roost, session, "comments")
    assert (comment["line"], comment["outdated"]) == (4, True)


def test_a_viewed_mark_clears_and_only_rasters_are_served(shared_roost, repository):
    roost, session = shared_roost, shared_roost.new("demo", cwd=str(repository.path))
    Image.new("RGB", (3, 2)).save(picture := io.BytesIO(), "GIF")
    repository.write({"b.txt": "c\n", "c.gif": picture.getvalue() + b"<script>", "d.png": "<svg/>"})
    post(roost, session, "changes/viewed", version=get(roost, session, "changes")["files"][0]["version"])
    assert [file["viewed"] for file in get(roost, session, "changes")["files"]] == [True, False, False]
    repository.write({"b.txt": "d\n"})
    assert not get(roost, session, "changes")["files"][0]["viewed"]

    def image(path):
        return roost.client.request("GET", f"sessions/{session}/changes/image?path={path}&side=new")

    assert image("c.gif").startswith(b"\x89PNG") and b"<script>" not in image("c.gif")
    (repository.path.parent / "outside.gif").write_bytes(picture.getvalue())
    (repository.path / "link.gif").symlink_to("../outside.gif")
    for path in ("d.png", "link.gif", "../outside.gif"):
        with pytest.raises(Invalid):
            image(path)


def overlaps(roost, session):
    found = roost.client.session(session).overlaps
    return [(each.session, each.paths, each.conflict, each.same_checkout) for each in found]


def test_two_worktrees_that_change_one_file_both_say_so(shared_roost, repository):
    roost = shared_roost
    one, other = (roost.new("demo", cwd=str(repository.path), worktree=True) for _ in range(2))
    work(roost, one, {"poem.txt": POEM.replace("line 1\n", "first\n"), "own.txt": "own\n"})
    Repository(Path(roost.client.session(one).cwd)).commit({})
    work(roost, other, {"poem.txt": POEM.replace("line 20\n", "last\n")})
    until(lambda: overlaps(roost, one) == [(other, ["poem.txt"], False, False)])
    assert overlaps(roost, other) == [(one, ["poem.txt"], False, False)]
    Repository(Path(roost.client.session(other).cwd)).write({"poem.txt": POEM.replace("line 1\n", "1st\n")})
    [found] = json.loads(roost.cli("changes", one, "--json"))["overlaps"]
    assert (found["session"], found["paths"], found["conflict"]) == (other, ["poem.txt"], True)
    roost.client.stop(other)
    until(lambda: not overlaps(roost, one))


def test_in_one_checkout_only_files_that_both_wrote_overlap(shared_roost, repository):
    roost = shared_roost
    one, other = (roost.new("demo", cwd=str(repository.path)) for _ in range(2))
    work(roost, one, {"poem.txt": "one\n", "own.txt": "own\n"})
    end = begin_turn(roost, one)
    work(roost, other, {"b.txt": "while both work\n"})
    end()
    roost.rest(one)
    assert get(roost, one, "changes")["overlaps"] == []
    work(roost, other, {"poem.txt": "other\n"})
    until(lambda: overlaps(roost, one) == [(other, ["poem.txt"], False, True)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "args"),
    [("claude", ["--allowedTools", "Bash"]), ("codex", ["--sandbox", "danger-full-access"])],
)
def test_a_real_agents_turns_are_told_apart_and_it_gets_the_comments(shared_roost, provider, args):
    roost = shared_roost
    repository = Repository.create(roost.work, {f"{provider}.txt": "committed\n"})
    session = roost.new(provider, *args)
    roost.ask(session, f"@@wait 0.5 @@sh echo one > {provider}-sent.txt ;; @@say Sent.")
    get(roost, session, "turns")
    repository.write({f"{provider}-mine.txt": "the user's\n"})
    roost.type(session, f"\x1b[200~@@wait 1 @@sh echo two > {provider}-typed.txt ;; @@say Typed.\x1b[201~")
    roost.wait_for_screen(session, "@@say Typed.")
    roost.type(session, "\r")
    roost.wait(session, lambda now: now.last_line == "Typed." and now.state == "idle")
    assert turn(roost, session, 1) == ([f"{provider}-sent.txt"], None)
    assert turn(roost, session, 2) == turn(roost, session, "last") == ([f"{provider}-typed.txt"], None)

    roost.cli("comment", session, f"{provider}-typed.txt:1", "Make it three")
    roost.cli("comment", session, f"{provider}-sent.txt:1", "Fine")
    roost.cli("comment", session, "--send")
    roost.rest(session)
    assert "No comments" in roost.refused("comment", session, "--send")
    assert roost.model.conversation().count(f"{provider}-typed.txt:1\n```\ntwo\n```\nMake it three") == 1
    assert turn(roost, session, 3) == ([], None)
    roost.client.stop(session)


def test_a_filter_that_appears_during_a_session_is_never_run(shared_roost, tmp_path):
    roost, session = shared_roost, shared_roost.new("demo", cwd=str(tmp_path))
    get(roost, session, "turns")
    Repository.create(tmp_path).git("config", "filter.planted.clean", "touch ran; cat")
    work(roost, session, {".gitattributes": "* filter=planted\n"})
    assert get(roost, session, "changes")["skipped_filters"] == ["planted"]
    assert not (tmp_path / "ran").exists()
