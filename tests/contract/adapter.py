"""What holds for an agent that Roost drives over ACP and whose own transcripts it also reads."""

from roost.client import history as past
from roost.model.history import Filter
from roost.model.session import Usage


class AlsoRead:
    """Put before a subject among a class's bases."""

    def test_history_has_the_conversation_once_and_each_token_once(self, shared_run):
        if shared_run.id:
            shared_run.finish(keep=False)
        run = shared_run.begin()
        earlier = len(run.roost.model.requests)
        run.send(self.guarded(f"touch {(word := run.word())}"))
        run.roost.answer(run.id, "allow")
        native_id, chat = run.rest().native_id, run.roost.items(run.id)
        run.client.stop(run.id)
        run.wait(lambda now: now.transcript_path and now.usage == Usage(300, 84))
        listed = past.history(run.client, Filter()).sessions
        assert [session.id for session in listed if session.native_id == native_id] == [run.id]
        hits = [hit for page in past.search(run.client, word, Filter()) for hit in page.hits]
        assert {hit.session for hit in hits} == {run.id} and run.roost.items(run.id) == chat
        assert len(run.roost.model.requests) == earlier + 2 and run.session.usage == Usage(300, 84)
        run.id = None
