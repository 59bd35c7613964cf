"""A draft's versions."""

from contextlib import closing

import pytest

from roost.model.errors import Conflict, Invalid
from roost.model.requests import MarksEdit
from roost.model.session import Session
from roost.sessions.workspace import edit_marks
from roost.store.log import Log


@pytest.fixture
async def edit(tmp_path):
    with closing(Log(tmp_path / "roost.db", "here")) as log:
        yield lambda **fields: edit_marks(log, Session("s", "demo", "here", "/"), MarksEdit(**fields))


async def test_an_older_draft_never_replaces_a_newer(edit):
    assert edit(draft="desk", draft_version=0).draft_version == 1
    with pytest.raises(Conflict):
        edit(draft="", draft_version=0, muted=True)
    marks = edit(hidden=True)
    assert (marks.draft, marks.draft_version, marks.muted) == ("desk", 1, False)


async def test_saving_the_same_text_shuts_out_a_save_that_is_still_on_its_way(edit):
    edit(draft="", draft_version=0)
    with pytest.raises(Conflict):
        edit(draft="sent long since", draft_version=0)


async def test_a_script_needs_no_version_and_its_draft_gets_one(edit):
    assert [edit(draft=text).draft_version for text in ("one", "one", "two")] == [1, 1, 2]
    with pytest.raises(Invalid):
        edit(draft_version=2)
