"""The catalog of sentences agrees with the source."""

from tests.sentences.source import Literal, literals
from tests.sentences.sweep import Sweep, read

CURE = "Run `make words`, and translate what it adds. docs/languages.md has the exceptions."
NONE = {"not_shown": [], "stored": []}


def test_each_sentence_in_the_source_has_an_entry_and_each_entry_a_sentence():
    sweep = Sweep(*read())
    assert not sweep.missing, CURE
    assert not sweep.unused, CURE


def test_a_reworded_sentence_is_both_missing_and_unused(tmp_path):
    (tmp_path / "a.py").write_text(
        'log.info("Not for users")\nraise Conflict(f"{found.name!r} is too busy.")'
    )
    sweep = Sweep({"busy": "{name} is busy."}, list(literals(tmp_path)), NONE)
    assert (sweep.missing, sweep.unused) == ([Literal("{name} is too busy.", "a.py", True)], ["busy"])
