import os

from roost.model.ide import Ide
from tests.rig.ide import STARTUP
from tests.rig.waiting import until


class TestWindows:
    def test_an_approval_outlives_a_crash_of_the_daemon(self, desk):
        session, path = desk.fresh(), desk.file()
        desk.client.send(
            session, f"@@think First. @@say Making it. @@sh touch {path} && echo made ;; @@say Done."
        )
        approval = desk.roost.approval(session)
        desk.roost.kill()
        desk.roost.start()
        assert desk.roost.answer(session, "allow").id == approval.id
        desk.drained(session)
        assert path.exists() and desk.roost.texts(session, "assistant") == ["Making it. ", "Done."]
        assert desk.roost.texts(session, "terminal") == ["made"]

    def test_a_call_is_unknown_while_the_link_is_cut(self, desk):
        session = desk.fresh()
        gate = desk.run_command(session)
        for meanwhile, status in ((lambda: None, "running"), (gate.touch, "completed")):
            with desk.ide.link.cut():
                desk.roost.wait(session, "disconnected")
                assert desk.last_call(session) == "unknown"
                meanwhile()
            desk.roost.until(session, lambda status=status: desk.last_call(session) == status)
        desk.drained(session)

    def test_a_reload_loses_nothing(self, desk):
        desk.roost.ask(session := desk.fresh(), "@@think First. @@say Before the reload.")
        desk.saved("Before the reload.")
        gate = desk.hold(session)
        desk.saved(gate.name)  # a busy window may reload without saving
        desk.client.send(session, "after the reload")
        said = desk.transcript(session)
        with desk.client.socket("events") as events:
            desk.window.command("Developer: Reload Window")
            while '"state":"disconnected"' not in str(events.recv(STARTUP)):
                pass
        gate.touch()
        until(lambda: desk.client.session(session).state == "idle", timeout=STARTUP)
        assert desk.client.session(session).paused == "Paused after an interrupt"
        desk.client.resume_queue(session)  # most likely before the chat extension is there
        desk.drained(session)
        now = desk.transcript(session)
        assert now[: len(said)] == said and "line-02" in now[len(said)][2]
        assert [kind for _, kind, *_ in now[len(said) :]] == ["assistant", "notice", "user", "assistant"]
        assert desk.shown() == session

    def test_each_window_has_its_own_chat(self, desk):
        (folder := desk.roost.folder / "다른 folder").mkdir()
        first, other = desk.shown(), desk.ide.new_window(desk.ide.url(folder))
        second = desk.shown(folder)
        (listed,) = desk.client.call(list[Ide], "GET", "ides")
        assert {window.folder for window in listed.windows} == {str(folder), str(desk.ide.work)}
        checks = desk.roost.run("doctor", "--json", env={"PATH": os.defpath}).stdout
        assert checks.count("read through the live chat model") == 2
        assert second != first and desk.transcript(second) == []
        other.close()
        desk.roost.wait(second, "disconnected")
        assert desk.client.session(first).state == "idle"

    def test_an_ide_that_closes_and_returns_is_the_same_chat(self, desk):
        desk.roost.ask(session := desk.fresh(), "before the IDE closes")
        desk.saved("before the IDE closes")
        gate = desk.run_command(session)
        desk.saved(gate.name)
        desk.ide.close()
        desk.roost.wait(session, "disconnected")
        until(lambda: "disconnected" in desk.roost.cli("ide"))
        assert desk.last_call(session) == "unknown"
        said = desk.transcript(session)
        desk.client.send(session, "welcome back")
        desk.ide.open()
        until(lambda: desk.client.session(session).state == "idle", timeout=STARTUP)
        assert desk.last_call(session) == "interrupted"
        desk.client.resume_queue(session)
        desk.drained(session)
        now = desk.transcript(session)
        assert now[: len(said) - 1] == said[:-1] and now[-2][2] == "welcome back"
        assert "before the IDE closes" in desk.roost.model.conversation()

    def test_the_sessions_of_an_ide_that_is_closed_and_forgotten_end(self, desk):
        desk.client.send(session := desk.shown(), "goodbye")
        desk.drained(session)
        desk.ide.close()
        desk.roost.wait(session, "disconnected")
        desk.roost.kill()
        desk.roost.start()
        desk.roost.cli("ide", "remove", desk.ide.link.address)
        now = desk.client.session(session)
        assert (now.state, now.limitation) == ("ended", None)
