from math import inf

from roost.providers.driving.judge import Evidence, Judge, strongest

API, TITLE = Evidence("working", "api"), Evidence("idle", "title")


def test_rank_decides_but_a_dialog_outweighs_it_and_a_channel_that_cannot_tell_counts_last():
    dialog, mute = Evidence("blocked", "screen"), Evidence(None, "api")
    assert [strongest(each) for each in ([TITLE, API], [API, dialog], [mute, TITLE], [mute], [])] == [
        *(API, dialog, TITLE, mute, None)
    ]


def test_doubtful_evidence_is_believed_only_once_it_has_stood_without_a_break():
    judge, doubtful = Judge(), Evidence("idle", "title", after=2.0)
    assert (judge.verdict([doubtful], 10.0), judge.due) == (None, 12.0)
    assert (judge.verdict([doubtful, API], 11.0), judge.due) == (API, inf)
    assert [judge.verdict([doubtful], now) for now in (11.5, 13.0, 13.5)] == [None, None, doubtful]
