import pytest

from tests.contract.subject import Subject
from tests.rig import more_agents

pytestmark = [pytest.mark.slow, pytest.mark.more_agents]


class TestVibe(Subject):
    provider = "vibe"
    args = ("--trust",)
    replies = streams = False

    def prepare(self, roost):
        more_agents.vibe(roost)

    def submit(self, run, word):
        super().submit(run, word)
        run.until(lambda: word in self.received(run))

    def test_its_dialog_blocks_the_session_and_a_message_waits_for_the_answer(self, run):
        run.send(self.guarded(f"touch {(name := run.word())}"))
        run.wait("blocked")
        run.send(self.say(word := run.word()))
        run.wait(lambda now: now.hold)
        assert not self.has_run(run, name) and word not in run.client.screen(run.id)
        run.until(lambda: run.session.state != "blocked" or run.roost.type(run.id, "\r"))  # deaf at first
        run.rest()
        assert self.has_run(run, name)
        run.assert_received_once(word)

    def test_its_question_of_trust_is_not_answered_by_a_message(self, run):
        (folder := run.roost.folder / run.word()).mkdir()
        (folder / "AGENTS.md").write_text("Be brief.")
        session = run.roost.new("vibe", cwd=str(folder), ready=None)
        run.client.send(session, self.say(run.word()))
        run.roost.until(session, lambda: "trust" in run.client.screen(session).lower())
        assert run.roost.wait(session, lambda now: now.hold).state != "idle"
        assert [message.status for message in run.client.queue(session)] == ["queued"]
        run.client.stop(session)
