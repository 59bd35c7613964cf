import pytest

from roost.model.item import closing_words, opening_words


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "First.\n\nIt takes **41 s**, see [the log](https://example.org/a).\n",
            "It takes 41 s, see the log.",
        ),
        ("Run this:\r\n```sh\r\nmake test\r\n```\r\n", "make test"),
        ("- **Done: `a**b**c`**\n\n---", "Done: a**b**c"),
        ("## 2 ** 3 is 8, and my_own_name stays", "2 ** 3 is 8, and my_own_name stays"),
        ("It is *really* _done_, ~~not~~ ***yet*** ![a chart](c.png)", "It is really done, not yet a chart"),
        ("| File | State |\n|---|---|\n| `a.py` | **ok** |", "a.py · ok"),
        ("- [x] Keep *.py, a*b*c and __init__.py", "Keep *.py, a*b*c and __init__.py"),
        ("---", "---"),
    ],
)
def test_the_overview_shows_a_replys_last_words_without_their_marks(reply, line):
    assert closing_words(reply) == line


def test_a_plan_is_announced_without_its_marks():
    assert opening_words("## Plan\n\n- Read `a.py`\n```sh\nmake\n```", 80) == "Plan Read a.py make"
