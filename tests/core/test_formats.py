"""A database that an earlier format wrote opens whole. The files in formats/ never change."""

import gzip
import json
from functools import partial
from pathlib import Path

import pytest

from roost.store.database import MIGRATIONS
from tests.rig.waiting import until

FORMATS = Path(__file__).with_name("formats")


def includes(now, then):
    """A later version may add fields, and an agent may gain capabilities."""
    if isinstance(now, dict) and isinstance(then, dict) and "capabilities" in now.keys() & then.keys():
        now = now | {"capabilities": [each for each in now["capabilities"] if each in then["capabilities"]]}
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and includes(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(includes, now, then))
    return now == then


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_it_gives_the_answers_that_it_gave_then(stopped_roost, version):
    roost, then = stopped_roost, json.loads((FORMATS / f"{version}.json").read_text())
    roost.home.path.mkdir(mode=0o700)
    roost.home.database.write_bytes(gzip.decompress((FORMATS / f"{version}.db.gz").read_bytes()))
    (roost.home.path / "machine").write_text(then["machine"])
    roost.start()
    for path, answer in then["answers"].items():
        ask = partial(roost.client.call, object, "GET", path)
        # Some of it follows from the first look for transcripts, which runs in the background.
        until(lambda ask=ask, answer=answer: includes(ask(), answer), ask)
    assert not list(roost.home.path.glob("*.damaged*"))
