"""Search, the history listing and export, through the API and the command line."""

import json
import time
import unicodedata

import pytest

from roost.client import history
from roost.model.errors import Invalid
from roost.model.history import Filter
from tests.history.transcripts import DAY, Transcript, hits

CODE = 'if (user.getAccountId() == -1) throw new Error("50% of a_b* NEAR:{x}");'
KOREAN = "로그인할 때 오류가 납니다"
LONG_AGO = time.mktime((2024, 3, 10, 12, 0, 0, 0, 0, -1))


@pytest.fixture(scope="module")
def roost(shared_roost):
    """The newer conversation is read first, so that the order of reading cannot pass for that of time."""
    new = Transcript("/src/app/web").chat("shared word, new", CODE, KOREAN, "cats AND dogs, x = 1")
    new.call("t1", "Bash", command="make dist").result("t1", "\x1b[31mlinker\x1b[0m ```failed```")
    new.block({"type": "thinking", "thinking": "pondering"}).reply("Ünïcode \x1b]0;title\x07done")
    old = Transcript("/src/app", LONG_AGO).chat("shared word, old", f"{'before ' * 99}needle{' after' * 99}")
    other = Transcript("/src/apple", time.time() - 3 * DAY).chat(*(f"many {number}" for number in range(120)))
    shared_roost.new_id, shared_roost.old_id, shared_roost.other_id = (
        transcript.imported(shared_roost).id for transcript in (new, old, other)
    )
    return shared_roost


@pytest.mark.parametrize(
    ("text", "snippet"),
    [
        *(
            (part, CODE)
            for part in ["countId", "GETACCOUNT", "() == -1", 'Error("50%', "a_b*", "NEAR:{x}", "*"]
        ),
        *(
            (part, KOREAN)
            for part in ["오류", "로그인", "때", "오류 로그", unicodedata.normalize("NFD", "오류")]
        ),
        *((part, "cats AND dogs, x = 1") for part in ["dogs cats", "AND", "x = 1"]),
        ("make dist", "Bash make dist"),
        ("linker", "linker ```failed```"),
        ("pondering", "pondering"),
    ],
)
def test_it_finds_any_part_of_any_item(roost, text, snippet):
    assert [hit.snippet for hit in hits(roost, text)] == [snippet]


@pytest.mark.parametrize(
    "text", ["cats OR mice", "cat*", '"cats', "text:cats", "^cats", "c_ts", "%%", "'; --", "류오"]
)
def test_search_text_is_never_syntax(roost, text):
    assert hits(roost, text) == []


def test_a_snippet_is_cut_around_the_match_and_names_its_item(roost):
    [hit] = hits(roost, "needle")
    assert (
        hit.snippet.startswith("…before") and "before needle after" in hit.snippet and len(hit.snippet) < 210
    )
    assert "needle" in roost.client.item(hit.session, hit.item).text


def test_hits_come_newest_first_in_pages_and_follow_the_filters(roost):
    def sessions(**only):
        return [hit.session for hit in hits(roost, "shared word", **only)]

    assert sessions() == sessions(folder="/src/app/") == [roost.new_id, roost.old_id]
    assert sessions(folder="/src/app/web") == sessions(since=LONG_AGO + DAY) == [roost.new_id]
    assert sessions(until=LONG_AGO + DAY) == [roost.old_id]
    assert sessions(provider="pi") == sessions(machine="elsewhere") == []
    pages = list(history.search(roost.client, "many", Filter(), page_size=50))
    assert [hit.snippet for page in pages for hit in page.hits] == [f"many {n}" for n in reversed(range(120))]
    assert [len(page.hits) for page in pages] == [50, 50, 20]


def test_sessions_are_found_by_name(roost):
    def named(text, **only):
        found = roost.client.request("GET", "search/sessions", text=text, **only)
        return [session["id"] for session in json.loads(found)]

    assert named("WORD shar") == [roost.new_id, roost.old_id]
    assert named("word", folder="/src/app/web") == named("word", limit=1) == [roost.new_id]
    assert named("needle") == named("%") == []


def test_history_is_listed_newest_first_in_pages(roost):
    first = history.history(roost.client, Filter(), limit=2)
    second = history.history(roost.client, Filter(), first.next, limit=2)
    assert [s.id for s in first.sessions + second.sessions] == [roost.new_id, roost.other_id, roost.old_id]
    assert (first.total, second.next) == (3, None)
    assert (
        history.history(roost.client, Filter(folder="/src/app", until=LONG_AGO + DAY)).sessions
        == second.sessions
    )
    with pytest.raises(Invalid, match="cursor"):
        history.history(roost.client, Filter(), "nonsense")


def test_the_search_command(roost):
    [hit] = json.loads(roost.cli("search", "오류", "--json"))
    assert (hit["session"], hit["snippet"]) == (roost.new_id, KOREAN)
    assert len(json.loads(roost.cli("search", "many", "--json"))) == 120
    assert roost.cli("search", "many", "--limit", "2").splitlines()[3:] == [
        "There are older matches. --limit shows more."
    ]
    table = roost.cli("search", "--since", "2d", "--", "ünïcode")
    assert roost.new_id in table and "\x1b" not in table and "\x07" not in table
    assert "is empty" in roost.refused("search", " ")
    assert "over 500 characters" in roost.refused("search", "x" * 501)


def test_ls_filters(roost):
    def listed(*options):
        return [session["id"] for session in json.loads(roost.cli("ls", "--all", "--json", *options))]

    assert listed("--agent", "claude", "--folder", "/src/app") == [roost.new_id, roost.old_id]
    assert listed("--since", "2024-03-10", "--until", "2024-03-10") == [roost.old_id]
    assert listed("--since", "1w", "--until", "2d") == [roost.other_id]
    assert "not a date or an age" in roost.refused("ls", "--since", "01/02/2024")


def test_export_is_markdown_that_output_cannot_break_out_of(roost):
    text = roost.cli("export", roost.new_id)
    assert text.startswith(
        "# shared word, new\n\n- Agent: Claude Code\n- Folder: /src/app/web\n- Branch: main\n"
    )
    assert f"## User\n\nshared word, new\n\n## Claude Code\n\n{CODE}\n\n## User\n\n{KOREAN}\n" in text
    assert '**Bash** (completed)\n\n```json\n{\n  "command": "make dist"\n}\n```\n' in text
    assert "````\nlinker ```failed```\n````\n\n> *Thinking*\n>\n> pondering\n" in text
    assert "\x1b" not in text
    assert history.export(roost.client, roost.other_id).count("\nmany ") == 120
