"""Which snapshots bound a turn, and when a turn is doubtful."""

from roost.model.timeline import MOST_TURNS, Moment, Timeline
from roost.sessions.review import album
from roost.sessions.review.album import Album
from tests.workspace.repository import Repository


def with_turn(*moments):
    """A turn from 100 to 110."""
    timeline = Timeline("folder", 0, moments=list(moments))
    timeline.working(100)
    timeline.prompted("first", None, "Fix it", 100.2, is_command=False)
    timeline.resting(110, 110)
    return timeline


def outcome(timeline):
    [span] = timeline.spans
    return *(moment and moment.name for moment in timeline.bounds(span)), timeline.turn(span).doubt


def test_what_the_user_edits_between_turns_is_no_part_of_one():
    moments = Moment("rest", 1, 1, 5), Moment("start", 50, 50, 100.1), Moment("end", 105, 108, 110.1)
    assert outcome(with_turn(*moments)) == ("start", "end", None)


def test_a_snapshot_that_came_after_the_first_edit_is_not_taken_for_the_start():
    late, end = Moment("late", 100.1, 100.1, 100.3), Moment("end", 105, 108, 110.1)
    assert outcome(with_turn(Moment("rest", 1, 1, 5), late, end)) == ("rest", "end", "raced")
    assert outcome(with_turn(Moment("sending", 1, 1, 99.8), late, end)) == ("sending", "end", None)
    assert outcome(with_turn(late, end)) == (None, "end", "raced")


def test_a_snapshot_with_edits_from_after_the_end_is_doubtful():
    moments = Moment("start", 1, 1, 100.1), Moment("end", 105, 110.2, 110.3)
    assert outcome(with_turn(*moments)) == ("start", "end", "raced")


def test_a_prompt_and_its_work_are_one_turn_in_either_order():
    timeline = with_turn()
    timeline.prompted("command", None, "/model", 115, is_command=True)
    timeline.prompted("second", None, "Again", 120, is_command=False)
    timeline.resting(120.1, 110)
    timeline.working(120.2)
    timeline.prompted("stored", "second", "Again", 120, is_command=False)
    timeline.prompted("old", None, "Read again", 50, is_command=False)
    timeline.resting(130, 130)
    turns = [(span.number, span.prompt, span.began, span.ended) for span in timeline.spans]
    assert turns == [(1, "Fix it", 100, 110), (2, "Again", 120, 130)]


def test_only_the_newest_turns_and_their_snapshots_are_kept():
    timeline = Timeline("folder", 0)
    for number in range(1, 71):
        timeline.moments.append(Moment(str(number), number, number, number + 0.5))
        timeline.prompted(str(number), None, "", number + 0.1, is_command=False)
        timeline.forget()
    assert [span.number for span in timeline.spans] == list(range(71 - MOST_TURNS, 71))
    assert len(timeline.moments) == MOST_TURNS


def test_dropped_snapshots_free_their_space_and_the_rest_stay_whole(tmp_path, monkeypatch):
    repository = Repository.create(tmp_path / "shop", {"a.txt": "committed\n"})
    pages, moments = Album(tmp_path / "snapshots/one"), [None]
    store = pages.store(repository.path, ())
    for version in range(3):
        repository.write({"a.txt": f"version {version}\n"})
        moments.append(pages.add(store, moments[-1]))
    assert pages.add(store, moments[-1]).name == moments[-1].name
    pages.keep_only(store, moments[-1:])
    assert len(list(pages.objects.glob("??/*"))) == 2  # a file and its tree
    assert store.read(pages.page(moments[-1], repository.path).snapshot, "a.txt") == b"version 2\n"
    album.sweep(tmp_path / "snapshots", ["one"], in_use=["one"])
    assert pages.size()
    monkeypatch.setattr(album, "MOST_BYTES_IN_ALL", 10)
    album.sweep(tmp_path / "snapshots", ["one"], in_use=["one"])
    assert not pages.size()


def test_work_without_a_prompt_is_a_turn_only_if_it_changed_something():
    for written_at, prompts in ((1, ["Fix it"]), (11, ["", "Fix it"])):
        timeline = Timeline("folder", 0, moments=[Moment("start", 0, 0, 0), Moment("end", 1, written_at, 13)])
        timeline.working(10)
        timeline.resting(12, 12)
        timeline.prompted("first", None, "Fix it", 20, is_command=False)
        assert [span.prompt for span in timeline.spans] == prompts
