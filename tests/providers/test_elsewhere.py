"""Which process outside Roost has a conversation open."""

import subprocess

import pytest

from roost.providers.driving.elsewhere import Conversation, Process, opened_by, processes, writer_of
from tests.rig.waiting import until

WRITTEN = [
    Conversation("ses_old", "/a", 10),
    Conversation("ses_new", "/a", 20),
    Conversation("ses_b", "/b", 30),
]


@pytest.mark.parametrize(
    ("runs", "hosted_until", "expected"),
    [
        ([(5, "")], {}, {"ses_new"}),  # it has moved on from the old one
        ([(25, "")], {}, set()),
        ([(5, ""), (15, "")], {}, {"ses_old", "ses_new"}),
        ([(15, ""), (16, "")], {}, {"ses_new"}),
        ([(5, "")], {"ses_new": 21}, {"ses_old"}),
        ([(15, "")], {"ses_new": 21}, set()),
        ([(15, "")], {"ses_new": 12}, {"ses_new"}),  # taken up after Roost had it
        ([(25, "--session=ses_b")], {}, {"ses_b"}),
        ([(25, "-s ses_old --fork")], {}, set()),
        ([(25, "-c")], {"ses_new": 21}, {"ses_new"}),
    ],
)
def test_what_a_process_has_open(runs, hosted_until, expected):
    running = [Process(1, "/a", started, args.split()) for started, args in runs]
    assert {each.id for each in WRITTEN if writer_of(each.id, running, WRITTEN, hosted_until)} == expected


@pytest.mark.parametrize(("started", "expected"), [(25, {"ses_old", "ses_new"}), (15, {"ses_new"})])
def test_one_that_hides_its_arguments_may_have_any_earlier_conversation_until_it_writes(started, expected):
    running = [Process(1, "/a", started, [])]
    assert {each.id for each in WRITTEN if writer_of(each.id, running, WRITTEN, {}, True)} == expected


def test_only_a_live_run_that_roost_does_not_host_counts(shared_roost, tmp_path):
    (agent := tmp_path / (name := f"agent-{shared_roost.model.server.server_port}")).write_text("read line")
    hosted = shared_roost.new("bridge", "sh", str(agent), "hosted", ready=None)
    with subprocess.Popen(["sh", agent, "-s", "ses_old"], stdin=subprocess.PIPE, cwd=tmp_path) as outside:
        [found] = until(lambda: processes(name))
        assert (found.pid, found.folder, found.args) == (outside.pid, str(tmp_path), ["-s", "ses_old"])
        assert opened_by(name, "ses_old", [], {}) == f"`{name}` (process {outside.pid}, in {tmp_path})"
        outside.kill()
    assert not opened_by(name, "ses_old", [], {})
    shared_roost.client.stop(hosted)
