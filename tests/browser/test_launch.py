"""New session, the comparison of several agents, and Take over."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.dashboard import button, chat, send, serious_violations
from tests.rig.user_terminal import UserTerminal
from tests.rig.waiting import until
from tests.workspace.repository import Repository


def test_one_task_goes_to_two_agents_whose_results_are_compared(shared_roost, open_page):
    roost = shared_roost
    Repository.create(roost.work, {"cart.py": "def total():\n    return 1\n"})
    page = open_page(roost)
    button(page, "New session").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("radio", name="Claude Code")).to_be_checked()
    expect(dialog.get_by_role("radio", name="Shell")).to_have_count(0)
    dialog.get_by_label("Model", exact=True).select_option("haiku")
    dialog.get_by_label("Folder", exact=True).fill(str(roost.work))
    dialog.get_by_label("First message").fill("@@say The **total** is right now.")
    button(dialog, "Compare with another agent").click()
    expect(dialog.get_by_role("combobox", name="Compare with")).to_have_value("codex")
    button(dialog, "Start").dblclick()

    codex = page.get_by_role("region", name="Codex")
    expect(codex).to_be_visible()
    for agent in ("Claude Code", "Codex"):
        expect(page.get_by_role("region", name=agent)).to_contain_text("The total is right now.")
    sessions = {session.provider: session for session in roost.client.sessions()}
    assert len(roost.client.sessions()) == 2 and "haiku" in sessions["claude"].model
    for name, value in (("claude", "sum(prices)"), ("codex", "42")):
        Path(sessions[name].worktree, "cart.py").write_text(f"def total():\n    return {value}\n")
    page.reload()
    expect(codex).to_contain_text("return 42")
    expect(page.get_by_role("region", name="Claude Code")).to_contain_text("return sum(prices)")
    expect(button(codex, "Merge…")).to_be_visible()
    assert not serious_violations(page)

    button(codex, "Chat").click()
    button(page, "New session").first.click()
    expect(dialog.get_by_label("Folder", exact=True)).to_have_value(str(roost.work))
    button(dialog, "Cancel").click()
    button(page, "Compare the results").click()
    expect(codex).to_be_visible()


def test_take_over_waits_for_the_turn_and_can_be_called_off(shared_roost, open_page):
    roost, gate = shared_roost, shared_roost.folder / "gate"
    claude = shutil.which("claude", path=roost.env["PATH"])
    with UserTerminal(roost, f"@@hold {gate}", command=[claude]) as terminal:
        [session] = until(lambda: [s for s in roost.client.sessions() if s.external], terminal.contents)
        roost.wait(session.id, "working")
        page = open_page(roost, f"/s/{session.id}")
        dialog = page.get_by_role("dialog")
        button(page, "Take over…").click()
        button(dialog, "Take over").click()
        expect(dialog).to_contain_text("Waiting for its turn to end")
        button(dialog, "Cancel").click()
        gate.touch()
        expect(chat(page)).to_contain_text("Released.")
        roost.wait(session.id, "idle")
        button(page, "Take over…").click()
        expect(dialog).to_contain_text(f"process {terminal.process.pid}")
        assert terminal.process.poll() is None
        button(dialog, "Take over").click()
        expect(dialog).to_have_count(0)
        assert terminal.process.poll() is not None
    send(page, "@@say Here.")
    roost.wait(session.id, lambda now: now.last_line == "Here.")
