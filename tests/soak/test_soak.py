"""The short soak: each kind of fault, and viewers that stall. `make soak` runs the long one."""

from contextlib import closing

import pytest

from tests.soak.faults import KINDS, Faults, two_machines
from tests.soak.traffic import Traffic
from tests.soak.viewers import Viewers

SEED = 1
MESSAGES_A_FAULT = 25

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1000)]


def test_no_message_is_lost_doubled_reordered_or_taken_for_an_answer(tmp_path):
    with two_machines(tmp_path, 128) as (pair, disks), closing(Traffic(pair, SEED)) as traffic:
        claude = traffic.open("claude", far=False, asking=0.15)
        demos = [traffic.open("demo", far=far, asking=0.15) for far in (False, False, False, True, True)]
        holders, viewers = traffic.holders(), Viewers(pair.near, [tab.id for tab in traffic.tabs], SEED)

        def send(to_each_demo, *hooks):
            claude.goal += to_each_demo // 4
            for tab in demos:
                tab.goal += to_each_demo
            traffic.run(*hooks)
            viewers.check()

        def disturb():
            viewers.disturb()
            if traffic.counts["messages"] % MESSAGES_A_FAULT == 0:
                faults.deal()

        with closing(Faults(pair, disks, holders, SEED, longest=1.0)) as faults:
            send(40, disturb, faults.are_over)
        send(12, viewers.disturb)
        warm = traffic.footprint()
        send(24, viewers.disturb)

        assert faults.counts.keys() == set(KINDS) and traffic.holders() == holders
        traffic.check()
        traffic.assert_not_grown(warm)
