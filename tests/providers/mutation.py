"""Seeded damage to JSON records, and the checks that every transcript reader must pass under it."""

import json
import random
from copy import deepcopy

from roost.model import wire
from roost.model.item import Item
from roost.providers.transcript import Facts
from tests.contract.further import read_history

JUNK = [
    None,
    True,
    0,
    -1,
    2**70,
    1e308,
    "",
    "x",
    "\ud83d",
    "\x00",
    "한",
    [],
    [None],
    [[]],
    ["a"],
    {},
    {"type": 1},
]


def mutated(record, rng):
    """A copy with one value, at any depth, removed or replaced by one of another type."""
    record, places = deepcopy(record), []

    def walk(value):
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                places.append((value, key))
                walk(value[key])

    walk(record)
    holder, key = rng.choice(places)
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = rng.choice(JUNK)
    return record


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def assert_saved_forms_read_alike(history, path, records):
    clean = lines(records)
    path.write_bytes(clean)
    expected = read_history(history, path)
    for data in (
        b"\xef\xbb\xbf" + clean,
        clean.replace(b"\n", b"\r\n"),
        b"\n" + clean.replace(b"\n", b"\n \n"),
    ):
        path.write_bytes(data)
        assert history.recognises(path) and read_history(history, path) == expected
    path.write_bytes(clean.replace(b"\n", b'\n{"type": "mess\xff\n{"type": "from_the_future"}\n', 1))
    items, facts = read_history(history, path)
    assert (items, facts.skipped) == (expected[0], 2)


def assert_survives_damage(history, path, records, last_text):
    """Whatever comes before it, the last record is read, also from a bookmark that was stored."""
    *earlier, last = records
    for seed in range(400):
        rng = random.Random(seed)
        damaged = lines(mutated(record, rng) if rng.random() < 0.4 else record for record in earlier)
        path.write_bytes(damaged)
        *_, batch = history.read(str(path), None)
        wire.decode(wire.encode(batch.items), list[Item])
        wire.decode(wire.encode(batch.facts), Facts)
        path.write_bytes(damaged + lines([last]))
        *_, batch = history.read(str(path), json.loads(wire.encode(batch.bookmark)))
        assert batch.items[-1].text == last_text, seed


def with_odd_side_fields(records, needed):
    """A copy of the records for each other key, at any depth, and each odd value that it could have."""

    def places(value, path):
        inner = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        )
        for key, each in inner:
            yield from [(*path, key)] if isinstance(key, str) and key not in needed else ()
            yield from places(each, (*path, key))

    for *path, key in places(records, ()):
        for odd in (KeyError, None, "n/a", -1, float("nan"), [None], {"type": 1}):
            holder = copy = deepcopy(records)
            for step in path:
                holder = holder[step]
            holder.pop(key) if odd is KeyError else holder.update({key: odd})
            yield (*path, key, odd), copy
