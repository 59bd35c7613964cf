import json

from tests.rig.waiting import until


def live(desk, session):
    return [i.text for i in desk.roost.items(session) if i.kind in ("user", "assistant") and not i.undone]


def expect(desk, session, *words):
    """The live chat is one turn for each word."""
    turns = [text for word in words for text in (f"@@say {word}", word)]
    desk.roost.until(session, lambda: live(desk, session) == turns)
    desk.drained(session)


def row_of(word):
    return f".monaco-list-row.request:not(.monaco-tree-sticky-row)[aria-label*={json.dumps(word)}]"


def two_turns(desk):
    session = desk.fresh()
    for word in ("one", "two"):
        desk.roost.ask(session, f"@@say {word}")
    return session


class TestGoingBack:
    def test_retry_marks_the_first_try(self, desk):
        session = two_turns(desk)
        desk.window.click('.chat-most-recent-response [aria-label="Retry"]')
        desk.roost.until(session, lambda: len(desk.roost.items(session, "assistant")) == 3)
        expect(desk, session, "one", "two")
        assert [item.text for item in desk.roost.items(session) if item.undone] == ["@@say two", "two"]

    def test_a_restored_checkpoint_can_be_redone_or_gone_on_from(self, desk):
        session, restore = two_turns(desk), f'{row_of("two")} [aria-label^="Restores"]'
        desk.window.click(restore)
        expect(desk, session, "one")
        desk.window.click('.checkpoint-restore-container:not(.hidden) [aria-label^="Reapply"]')
        expect(desk, session, "one", "two")
        desk.window.click(restore)
        expect(desk, session, "one")
        desk.client.send(session, "@@say three")
        expect(desk, session, "one", "three")
        desk.window.clear_draft()

    def test_a_request_that_is_edited_while_the_link_is_cut_undoes_all_after_it(self, desk):
        session, window = two_turns(desk), desk.window
        with desk.ide.link.cut():
            desk.roost.wait(session, "disconnected")
            window.click(f"{row_of('one')} .rendered-markdown")
            until(lambda: window.js("!!document.activeElement.closest('.interactive-list .monaco-editor')"))
            window.key("a", control=True)
            window.call("Input.insertText", text="@@say four")
            window.key("Enter")
            until(lambda: "four" in desk.roost.model.conversation(), window.describe)
        expect(desk, session, "four")
