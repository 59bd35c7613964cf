"""Replays what real Codex showed and told, with no process and no clock, and checks each state in turn."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from roost.providers.codex.state import Activity, with_dialogs
from roost.providers.driving.judge import Judge
from roost.terminal.screen import Screen
from roost.terminal.spec import Spec
from roost.terminal.status import Status

CASES = sorted(path.parent for path in Path(__file__).parent.glob("*/signals.jsonl"))


def states(signals):
    size = Spec([], "", {})
    screen, activity, judge = Screen(size.cols, size.rows), Activity(), Judge()
    statuses, threads, seen = {}, [], []
    for signal, following in pairwise(signals):
        match signal:
            case {"output": output}:
                screen.feed(output.encode())
            case {"status": status}:
                statuses[status["id"]] = Status(**status)
            case {"thread": thread}:
                threads = [thread]
            case {"server": message}:
                activity.note(message["method"], message.get("params", {}))
        if "output" in signal and "output" in following and following["at"] - signal["at"] < 0.02:
            continue  # half drawn
        told = activity.evidence(threads) if threads else None
        verdict = judge.verdict(with_dialogs(told, screen.lines(), statuses.values()), signal["at"])
        line = verdict and f"{verdict.state} {verdict.source} {verdict.label or ''}".strip()
        if line and [line] != seen[-1:]:
            seen.append(line)
    return seen


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_states_are_those_expected(case):
    signals = [json.loads(line) for line in (case / "signals.jsonl").read_text().splitlines()]
    assert states(signals) == (case / "expected.txt").read_text().splitlines()
